# Generated from src/core/api by "npm run generate".
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: trafficroutings.rollouts.kruise.io
spec:
  group: rollouts.kruise.io
  scope: Namespaced
  names:
    kind: TrafficRouting
    listKind: TrafficRoutingList
    plural: trafficroutings
    singular: trafficrouting
  versions:
    - name: v1alpha1
      served: true
      storage: true
      subresources:
        status: {}
      additionalPrinterColumns:
        - name: STATUS
          type: string
          jsonPath: .status.phase
        - name: MESSAGE
          type: string
          jsonPath: .status.message
        - name: AGE
          type: date
          jsonPath: .metadata.creationTimestamp
      schema:
        openAPIV3Schema:
          type: object
          properties:
            spec:
              default:
                objectRef: []
                strategy: {}
              type: object
              properties:
                objectRef:
                  type: array
                  items:
                    type: object
                    properties:
                      service:
                        type: string
                        description: The Service in front of the workload.
                      gracePeriodSeconds:
                        default: 3
                        description: How long the proxy may take to apply a change.
                        type: integer
                        minimum: -2147483648
                        maximum: 2147483647
                        format: int32
                      gateway:
                        type: object
                        properties:
                          httpRouteName:
                            type: string
                          grpcRouteName:
                            type: string
                      ingress:
                        type: object
                        properties:
                          name:
                            type: string
                          classType:
                            type: string
                        required:
                          - name
                      customNetworkRefs:
                        type: array
                        items:
                          type: object
                          properties:
                            apiVersion:
                              type: string
                            kind:
                              type: string
                            name:
                              type: string
                          required:
                            - apiVersion
                            - kind
                            - name
                      canaryMetadata:
                        type: object
                        properties:
                          labels:
                            type: object
                            additionalProperties:
                              type: string
                          annotations:
                            type: object
                            additionalProperties:
                              type: string
                    required:
                      - service
                strategy:
                  type: object
                  properties:
                    weight:
                      type: integer
                      minimum: -2147483648
                      maximum: 2147483647
                      format: int32
                    matches:
                      type: array
                      items:
                        type: object
                        properties:
                          path:
                            type: object
                            properties:
                              type:
                                default: PathPrefix
                                type: string
                                enum:
                                  - Exact
                                  - PathPrefix
                                  - RegularExpression
                              value:
                                default: /
                                type: string
                                maxLength: 1024
                          headers:
                            maxItems: 16
                            type: array
                            items:
                              type: object
                              properties:
                                name:
                                  type: string
                                  minLength: 1
                                  maxLength: 256
                                  pattern: ^[A-Za-z0-9!#$%&'*+\-.^_\x60|~]+$
                                value:
                                  type: string
                                  minLength: 1
                                  maxLength: 4096
                                type:
                                  default: Exact
                                  type: string
                                  enum:
                                    - Exact
                                    - RegularExpression
                              required:
                                - name
                                - value
                          queryParams:
                            maxItems: 16
                            type: array
                            items:
                              type: object
                              properties:
                                name:
                                  type: string
                                  minLength: 1
                                  maxLength: 256
                                  pattern: ^[A-Za-z0-9!#$%&'*+\-.^_\x60|~]+$
                                value:
                                  type: string
                                  minLength: 1
                                  maxLength: 1024
                                type:
                                  default: Exact
                                  type: string
                                  enum:
                                    - Exact
                                    - RegularExpression
                              required:
                                - name
                                - value
                    requestHeaderModifier:
                      type: object
                      properties:
                        set:
                          maxItems: 16
                          type: array
                          items:
                            type: object
                            properties:
                              name:
                                type: string
                                minLength: 1
                                maxLength: 256
                                pattern: ^[A-Za-z0-9!#$%&'*+\-.^_\x60|~]+$
                              value:
                                type: string
                                minLength: 1
                                maxLength: 4096
                            required:
                              - name
                              - value
                        add:
                          maxItems: 16
                          type: array
                          items:
                            type: object
                            properties:
                              name:
                                type: string
                                minLength: 1
                                maxLength: 256
                                pattern: ^[A-Za-z0-9!#$%&'*+\-.^_\x60|~]+$
                              value:
                                type: string
                                minLength: 1
                                maxLength: 4096
                            required:
                              - name
                              - value
                        remove:
                          maxItems: 16
                          type: array
                          items:
                            type: string
              required:
                - objectRef
                - strategy
            status:
              type: object
              properties:
                observedGeneration:
                  type: integer
                  format: int64
                phase:
                  type: string
                message:
                  type: string
                conditions:
                  type: array
                  items:
                    type: object
                    properties:
                      type:
                        type: string
                      status:
                        type: string
                      reason:
                        type: string
                      message:
                        type: string
                      lastUpdateTime:
                        type: string
                        format: date-time
                      lastTransitionTime:
                        type: string
                        format: date-time
                    required:
                      - type
                      - status
                      - reason
                      - message
                waitingFor:
                  type: object
                  properties:
                    reason:
                      type: string
                    resource:
                      type: string
                    message:
                      type: string
                    since:
                      type: string
                      format: date-time
                    until:
                      type: string
                      format: date-time
                    progress:
                      type: object
                      properties:
                        count:
                          type: integer
                          minimum: -2147483648
                          maximum: 2147483647
                          format: int32
                        at:
                          type: string
                          format: date-time
                      required:
                        - count
                        - at
                  required:
                    - reason
                    - resource
                    - message
                    - since
                  x-kubernetes-map-type: atomic
                progress:
                  description: What the progress deadline is measured from.
                  type: object
                  properties:
                    scope:
                      type: string
                      description: The part of the work to which this record belongs.
                    at:
                      type: string
                      format: date-time
                      description: When the deadline last started, moved forward by the time spent in planned waits.
                    stoppedAt:
                      description: Since when a planned wait has stopped the clock.
                      type: string
                      format: date-time
                    best:
                      type: array
                      items:
                        type: object
                        properties:
                          wait:
                            type: string
                          count:
                            type: integer
                            minimum: -2147483648
                            maximum: 2147483647
                            format: int32
                        required:
                          - wait
                          - count
                      description: The highest count of each wait so far.
                  required:
                    - scope
                    - at
                    - best
                  x-kubernetes-map-type: atomic
                graceExpectations:
                  type: array
                  items:
                    type: object
                    properties:
                      resource:
                        type: string
                      action:
                        type: string
                      lastModified:
                        type: string
                        format: date-time
                      completed:
                        type: boolean
                    required:
                      - resource
                      - action
                      - lastModified
                inPlace:
                  description: Whether the change is made and its grace period has run.
                  type: boolean
                applied:
                  description: The routes that may bear the change.
                  type: array
                  items:
                    type: object
                    properties:
                      service:
                        type: string
                        description: The Service in front of the workload.
                      gracePeriodSeconds:
                        default: 3
                        description: How long the proxy may take to apply a change.
                        type: integer
                        minimum: -2147483648
                        maximum: 2147483647
                        format: int32
                      gateway:
                        type: object
                        properties:
                          httpRouteName:
                            type: string
                          grpcRouteName:
                            type: string
                      ingress:
                        type: object
                        properties:
                          name:
                            type: string
                          classType:
                            type: string
                        required:
                          - name
                      customNetworkRefs:
                        type: array
                        items:
                          type: object
                          properties:
                            apiVersion:
                              type: string
                            kind:
                              type: string
                            name:
                              type: string
                          required:
                            - apiVersion
                            - kind
                            - name
                      canaryMetadata:
                        type: object
                        properties:
                          labels:
                            type: object
                            additionalProperties:
                              type: string
                          annotations:
                            type: object
                            additionalProperties:
                              type: string
                    required:
                      - service
          description: One route change, kept in place while any of several Rollouts is releasing.
