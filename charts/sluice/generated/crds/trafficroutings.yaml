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
              description: Which routes get which change.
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
                        description: The Service in front of the workload. With no route, blue-green switches it.
                      canaryService:
                        description: A Service of your own for the new pods, in place of a generated one.
                        type: string
                      gracePeriodSeconds:
                        default: 3
                        description: How long the proxy may take to apply a change.
                        type: integer
                        minimum: -2147483648
                        maximum: 2147483647
                        format: int32
                      gateway:
                        description: Gateway API routes that lead to the Service.
                        type: object
                        properties:
                          httpRouteName:
                            description: An HTTPRoute.
                            type: string
                          grpcRouteName:
                            description: A GRPCRoute.
                            type: string
                          tcpRouteName:
                            description: A TCPRoute.
                            type: string
                          tlsRouteName:
                            description: A TLSRoute.
                            type: string
                      ingress:
                        description: An Ingress that leads to the Service.
                        type: object
                        properties:
                          name:
                            type: string
                            description: Its name.
                          classType:
                            description: Which controller serves it. Default nginx.
                            type: string
                        required:
                          - name
                      customNetworkRefs:
                        description: Routes of other kinds, such as Istio's VirtualService.
                        type: array
                        items:
                          type: object
                          properties:
                            apiVersion:
                              type: string
                              description: Its group and version, such as apps/v1.
                            kind:
                              type: string
                              description: Its kind.
                            name:
                              type: string
                              description: Its name.
                          required:
                            - apiVersion
                            - kind
                            - name
                      sticky:
                        description: Keeps each browser on the side that a weight gave it.
                        type: object
                        properties:
                          cookie:
                            default: canary
                            description: The cookie's name.
                            type: string
                          maxAgeSeconds:
                            default: 86400
                            description: How long a browser keeps it.
                            type: integer
                            minimum: -2147483648
                            maximum: 2147483647
                            format: int32
                      canaryMetadata:
                        description: Added to the canary Service and Ingress.
                        type: object
                        properties:
                          labels:
                            description: Labels to add.
                            type: object
                            additionalProperties:
                              type: string
                          annotations:
                            description: Annotations to add.
                            type: object
                            additionalProperties:
                              type: string
                    required:
                      - service
                  description: The Services and routes to change.
                strategy:
                  type: object
                  properties:
                    weight:
                      description: The percentage of requests that get the change.
                      type: integer
                      minimum: -2147483648
                      maximum: 2147483647
                      format: int32
                    matches:
                      description: The requests that get the change.
                      type: array
                      items:
                        type: object
                        properties:
                          path:
                            description: A condition on the request's path.
                            type: object
                            properties:
                              type:
                                default: PathPrefix
                                description: How the path is compared.
                                type: string
                                enum:
                                  - Exact
                                  - PathPrefix
                                  - RegularExpression
                              value:
                                default: /
                                description: The path to match.
                                type: string
                                maxLength: 1024
                          headers:
                            description: Headers that must all match.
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
                                  description: Its name.
                                value:
                                  type: string
                                  minLength: 1
                                  maxLength: 4096
                                  description: The value to match.
                                type:
                                  default: Exact
                                  description: How the value is compared.
                                  type: string
                                  enum:
                                    - Exact
                                    - RegularExpression
                              required:
                                - name
                                - value
                          queryParams:
                            description: Query parameters that must all match.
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
                                  description: Its name.
                                value:
                                  type: string
                                  minLength: 1
                                  maxLength: 1024
                                  description: The value to match.
                                type:
                                  default: Exact
                                  description: How the value is compared.
                                  type: string
                                  enum:
                                    - Exact
                                    - RegularExpression
                              required:
                                - name
                                - value
                    requestHeaderModifier:
                      description: Changes to those requests.
                      type: object
                      properties:
                        set:
                          description: Headers to overwrite.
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
                                description: Its name.
                              value:
                                type: string
                                minLength: 1
                                maxLength: 4096
                                description: Its value.
                            required:
                              - name
                              - value
                        add:
                          description: Headers to append to.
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
                                description: Its name.
                              value:
                                type: string
                                minLength: 1
                                maxLength: 4096
                                description: Its value.
                            required:
                              - name
                              - value
                        remove:
                          description: Names of headers to remove.
                          maxItems: 16
                          type: array
                          items:
                            type: string
                  description: The change.
              required:
                - objectRef
                - strategy
            status:
              description: Whether the change is in place.
              type: object
              properties:
                observedGeneration:
                  description: The generation of the spec that this describes.
                  type: integer
                  format: int64
                phase:
                  description: Progressing while a Rollout asks for the change, and Healthy at rest.
                  type: string
                message:
                  description: What is happening, and what to do about it.
                  type: string
                conditions:
                  description: What tools such as kubectl wait and Flux read.
                  type: array
                  items:
                    type: object
                    properties:
                      type:
                        type: string
                        description: Progressing, Succeeded, Terminating, Ready, Reconciling, Stalled, Unheld or MayLoseRequests.
                      status:
                        type: string
                        description: True or False.
                      reason:
                        type: string
                        description: The cause, in one word for programs.
                      message:
                        type: string
                        description: The cause, for people.
                      lastUpdateTime:
                        description: When anything in this condition last changed.
                        type: string
                        format: date-time
                      lastTransitionTime:
                        description: When its status last changed.
                        type: string
                        format: date-time
                    required:
                      - type
                      - status
                      - reason
                      - message
                waitingFor:
                  description: What the controller is waiting for.
                  type: object
                  properties:
                    reason:
                      type: string
                      description: The kind of wait, in one word for programs.
                    resource:
                      type: string
                      description: The object, as Kind/name.
                    message:
                      type: string
                      description: What is awaited, or what is wrong.
                    since:
                      type: string
                      format: date-time
                      description: When the wait began.
                    until:
                      description: When it ends, if it is timed.
                      type: string
                      format: date-time
                    progress:
                      description: The furthest that this wait has come.
                      type: object
                      properties:
                        count:
                          type: integer
                          minimum: -2147483648
                          maximum: 2147483647
                          description: A count, such as of ready pods.
                          format: int32
                        at:
                          type: string
                          format: date-time
                          description: When it was reached.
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
                            description: Its reason and object.
                          count:
                            type: integer
                            minimum: -2147483648
                            maximum: 2147483647
                            description: Its highest count.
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
                  description: The last change to each object, and whether the proxy has had time to apply it.
                  type: array
                  items:
                    type: object
                    properties:
                      resource:
                        type: string
                        description: The object, as Kind/name.
                      action:
                        type: string
                        description: What was last done to it.
                      lastModified:
                        type: string
                        format: date-time
                        description: When that was done.
                      completed:
                        description: Whether its grace period has run.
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
                        description: The Service in front of the workload. With no route, blue-green switches it.
                      canaryService:
                        description: A Service of your own for the new pods, in place of a generated one.
                        type: string
                      gracePeriodSeconds:
                        default: 3
                        description: How long the proxy may take to apply a change.
                        type: integer
                        minimum: -2147483648
                        maximum: 2147483647
                        format: int32
                      gateway:
                        description: Gateway API routes that lead to the Service.
                        type: object
                        properties:
                          httpRouteName:
                            description: An HTTPRoute.
                            type: string
                          grpcRouteName:
                            description: A GRPCRoute.
                            type: string
                          tcpRouteName:
                            description: A TCPRoute.
                            type: string
                          tlsRouteName:
                            description: A TLSRoute.
                            type: string
                      ingress:
                        description: An Ingress that leads to the Service.
                        type: object
                        properties:
                          name:
                            type: string
                            description: Its name.
                          classType:
                            description: Which controller serves it. Default nginx.
                            type: string
                        required:
                          - name
                      customNetworkRefs:
                        description: Routes of other kinds, such as Istio's VirtualService.
                        type: array
                        items:
                          type: object
                          properties:
                            apiVersion:
                              type: string
                              description: Its group and version, such as apps/v1.
                            kind:
                              type: string
                              description: Its kind.
                            name:
                              type: string
                              description: Its name.
                          required:
                            - apiVersion
                            - kind
                            - name
                      sticky:
                        description: Keeps each browser on the side that a weight gave it.
                        type: object
                        properties:
                          cookie:
                            default: canary
                            description: The cookie's name.
                            type: string
                          maxAgeSeconds:
                            default: 86400
                            description: How long a browser keeps it.
                            type: integer
                            minimum: -2147483648
                            maximum: 2147483647
                            format: int32
                      canaryMetadata:
                        description: Added to the canary Service and Ingress.
                        type: object
                        properties:
                          labels:
                            description: Labels to add.
                            type: object
                            additionalProperties:
                              type: string
                          annotations:
                            description: Annotations to add.
                            type: object
                            additionalProperties:
                              type: string
                    required:
                      - service
          description: One route change, kept in place while any of several Rollouts is releasing.
