# Generated from src/core/api by "npm run generate".
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: rollouts.rollouts.kruise.io
spec:
  group: rollouts.kruise.io
  scope: Namespaced
  names:
    kind: Rollout
    listKind: RolloutList
    plural: rollouts
    singular: rollout
  versions:
    - name: v1beta1
      served: true
      storage: true
      subresources:
        status: {}
      additionalPrinterColumns:
        - name: STATUS
          type: string
          jsonPath: .status.phase
        - name: CANARY_STEP
          type: integer
          jsonPath: .status.currentStepIndex
        - name: CANARY_STATE
          type: string
          jsonPath: .status.currentStepState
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
                strategy: {}
              type: object
              properties:
                workloadRef:
                  default:
                    apiVersion: ""
                    kind: ""
                    name: ""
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
                  description: The workload, in the same namespace.
                disabled:
                  default: false
                  description: Hands the workload back to Kubernetes.
                  type: boolean
                strategy:
                  type: object
                  properties:
                    paused:
                      description: Freezes the steps. Rollback and abort still act.
                      type: boolean
                    canary:
                      type: object
                      properties:
                        steps:
                          maxItems: 50
                          type: array
                          items:
                            type: object
                            properties:
                              replicas:
                                description: 'Pods of the new revision in total: a number, or a percentage such as "20%".'
                                x-kubernetes-int-or-string: true
                              traffic:
                                description: Share of requests for the new revision, such as "20%".
                                type: string
                              matches:
                                description: Requests for the new revision. Any one match is enough; overrides traffic.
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
                              pause:
                                type: object
                                properties:
                                  duration:
                                    description: Seconds. Without it, the step waits for approval.
                                    type: integer
                                    minimum: -2147483648
                                    maximum: 2147483647
                                    format: int32
                              requestHeaderModifier:
                                description: Changes to the requests that go to the new revision.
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
                              analysis:
                                description: Replaces the strategy's, for this step.
                                type: object
                                properties:
                                  intervalSeconds:
                                    description: Default 30. At least the scrape interval.
                                    type: integer
                                    minimum: 1
                                    maximum: 3600
                                  noData:
                                    description: What a measurement with no data counts as.
                                    type: string
                                    enum:
                                      - Wait
                                      - Fail
                                      - Pass
                                  checks:
                                    maxItems: 10
                                    type: array
                                    items:
                                      type: object
                                      properties:
                                        query:
                                          description: PromQL that gives one number.
                                          type: string
                                          minLength: 1
                                          maxLength: 2048
                                        min:
                                          type: number
                                        max:
                                          type: number
                                        minPasses:
                                          description: Passes in a row that each step needs. Default 3.
                                          type: integer
                                          minimum: 1
                                          maximum: 2147483647
                                          format: int32
                                        failureLimit:
                                          description: Failures in a row that are tolerated. Default 2.
                                          type: integer
                                          minimum: 0
                                          maximum: 2147483647
                                          format: int32
                                        compare:
                                          description: Compares the canary's error rate with stable's.
                                          type: object
                                          properties:
                                            requests:
                                              description: A selector of counters, filled in once for each side.
                                              type: string
                                              minLength: 1
                                              maxLength: 2048
                                            errors:
                                              description: The same, for those requests that failed.
                                              type: string
                                              minLength: 1
                                              maxLength: 2048
                                            stable:
                                              description: Selectors for the stable side, if placeholders cannot tell the sides apart.
                                              type: object
                                              properties:
                                                requests:
                                                  type: string
                                                  minLength: 1
                                                  maxLength: 2048
                                                errors:
                                                  type: string
                                                  minLength: 1
                                                  maxLength: 2048
                                              required:
                                                - requests
                                                - errors
                                            minRequests:
                                              description: Canary requests that each step needs. Default 200.
                                              type: integer
                                              minimum: 1
                                              maximum: 2147483647
                                              format: int32
                                            toleratedRatio:
                                              description: Of canary to stable error rate. Default 1.5.
                                              type: number
                                              minimum: 1
                                              maximum: 100
                                            maxErrorRate:
                                              description: A ceiling on the canary's, whatever stable does.
                                              type: number
                                              minimum: 0
                                              maximum: 1
                                        name:
                                          description: "Default: the preset's."
                                          type: string
                                          maxLength: 63
                                          pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                                        preset:
                                          description: Gives the fields that this check leaves out.
                                          type: string
                                          maxLength: 63
                                          pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                                required:
                                  - checks
                        trafficRoutings:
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
                        progressDeadlineSeconds:
                          description: Seconds without progress before Stalled. Default 600.
                          type: integer
                          minimum: -2147483648
                          maximum: 2147483647
                          format: int32
                        abortOnDeadline:
                          description: Abort the release at the progress deadline.
                          type: boolean
                        rollbackWindow:
                          description: A return to one of this many stable revisions skips the steps.
                          type: integer
                          minimum: -2147483648
                          maximum: 2147483647
                          format: int32
                        failureThreshold:
                          description: How many of a step's pods may be unready. Default 0.
                          x-kubernetes-int-or-string: true
                        trafficRoutingRef:
                          description: A TrafficRouting that is to be in place during a release.
                          type: string
                        disableGenerateCanaryService:
                          type: boolean
                        analysis:
                          description: Checks that each step must pass. A failure aborts.
                          type: object
                          properties:
                            intervalSeconds:
                              description: Default 30. At least the scrape interval.
                              type: integer
                              minimum: 1
                              maximum: 3600
                            noData:
                              description: What a measurement with no data counts as.
                              type: string
                              enum:
                                - Wait
                                - Fail
                                - Pass
                            checks:
                              maxItems: 10
                              type: array
                              items:
                                type: object
                                properties:
                                  query:
                                    description: PromQL that gives one number.
                                    type: string
                                    minLength: 1
                                    maxLength: 2048
                                  min:
                                    type: number
                                  max:
                                    type: number
                                  minPasses:
                                    description: Passes in a row that each step needs. Default 3.
                                    type: integer
                                    minimum: 1
                                    maximum: 2147483647
                                    format: int32
                                  failureLimit:
                                    description: Failures in a row that are tolerated. Default 2.
                                    type: integer
                                    minimum: 0
                                    maximum: 2147483647
                                    format: int32
                                  compare:
                                    description: Compares the canary's error rate with stable's.
                                    type: object
                                    properties:
                                      requests:
                                        description: A selector of counters, filled in once for each side.
                                        type: string
                                        minLength: 1
                                        maxLength: 2048
                                      errors:
                                        description: The same, for those requests that failed.
                                        type: string
                                        minLength: 1
                                        maxLength: 2048
                                      stable:
                                        description: Selectors for the stable side, if placeholders cannot tell the sides apart.
                                        type: object
                                        properties:
                                          requests:
                                            type: string
                                            minLength: 1
                                            maxLength: 2048
                                          errors:
                                            type: string
                                            minLength: 1
                                            maxLength: 2048
                                        required:
                                          - requests
                                          - errors
                                      minRequests:
                                        description: Canary requests that each step needs. Default 200.
                                        type: integer
                                        minimum: 1
                                        maximum: 2147483647
                                        format: int32
                                      toleratedRatio:
                                        description: Of canary to stable error rate. Default 1.5.
                                        type: number
                                        minimum: 1
                                        maximum: 100
                                      maxErrorRate:
                                        description: A ceiling on the canary's, whatever stable does.
                                        type: number
                                        minimum: 0
                                        maximum: 1
                                  name:
                                    description: "Default: the preset's."
                                    type: string
                                    maxLength: 63
                                    pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                                  preset:
                                    description: Gives the fields that this check leaves out.
                                    type: string
                                    maxLength: 63
                                    pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                          required:
                            - checks
                        hooks:
                          maxItems: 20
                          type: array
                          items:
                            type: object
                            properties:
                              name:
                                type: string
                                maxLength: 63
                                pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                              url:
                                description: Of a Service in this namespace, or of an allowed host.
                                type: string
                                maxLength: 2048
                              secretName:
                                description: A Secret labelled sluice.dev/hook-secret=true, with a bearer "token", a "url", or both.
                                type: string
                                maxLength: 253
                                pattern: ^[a-z0-9]([-.a-z0-9]*[a-z0-9])?$
                              when:
                                type: string
                                enum:
                                  - BeforeRelease
                                  - BeforeStep
                                  - AfterStep
                                  - BeforePromotion
                                  - Cleanup
                              timeoutSeconds:
                                description: For one attempt. Default 10.
                                type: integer
                                minimum: 1
                                maximum: 300
                              deadlineSeconds:
                                description: When a Cleanup hook is given up. Default 300.
                                type: integer
                                minimum: 1
                                maximum: 2147483647
                                format: int32
                            required:
                              - name
                              - when
                        notifications:
                          maxItems: 5
                          type: array
                          items:
                            type: object
                            properties:
                              name:
                                type: string
                                maxLength: 63
                                pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                              url:
                                description: Of a Service in this namespace, or of an allowed host.
                                type: string
                                maxLength: 2048
                              secretName:
                                description: A Secret labelled sluice.dev/hook-secret=true, with a bearer "token", a "url", or both.
                                type: string
                                maxLength: 253
                                pattern: ^[a-z0-9]([-.a-z0-9]*[a-z0-9])?$
                              format:
                                description: Default JSON.
                                type: string
                                enum:
                                  - JSON
                                  - Slack
                                  - Teams
                              events:
                                description: "Default: all."
                                minItems: 1
                                maxItems: 5
                                type: array
                                items:
                                  type: string
                                  enum:
                                    - Started
                                    - AwaitingApproval
                                    - Promoted
                                    - Aborted
                                    - Stalled
                            required:
                              - name
                        enableExtraWorkloadForCanary:
                          description: Run the new revision in a second Deployment.
                          type: boolean
                        patchPodTemplateMetadata:
                          description: Added to the second Deployment's pods.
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
                    blueGreen:
                      type: object
                      properties:
                        steps:
                          maxItems: 50
                          type: array
                          items:
                            type: object
                            properties:
                              replicas:
                                description: 'Pods of the new revision in total: a number, or a percentage such as "20%".'
                                x-kubernetes-int-or-string: true
                              traffic:
                                description: Share of requests for the new revision, such as "20%".
                                type: string
                              matches:
                                description: Requests for the new revision. Any one match is enough; overrides traffic.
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
                              pause:
                                type: object
                                properties:
                                  duration:
                                    description: Seconds. Without it, the step waits for approval.
                                    type: integer
                                    minimum: -2147483648
                                    maximum: 2147483647
                                    format: int32
                              requestHeaderModifier:
                                description: Changes to the requests that go to the new revision.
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
                              analysis:
                                description: Replaces the strategy's, for this step.
                                type: object
                                properties:
                                  intervalSeconds:
                                    description: Default 30. At least the scrape interval.
                                    type: integer
                                    minimum: 1
                                    maximum: 3600
                                  noData:
                                    description: What a measurement with no data counts as.
                                    type: string
                                    enum:
                                      - Wait
                                      - Fail
                                      - Pass
                                  checks:
                                    maxItems: 10
                                    type: array
                                    items:
                                      type: object
                                      properties:
                                        query:
                                          description: PromQL that gives one number.
                                          type: string
                                          minLength: 1
                                          maxLength: 2048
                                        min:
                                          type: number
                                        max:
                                          type: number
                                        minPasses:
                                          description: Passes in a row that each step needs. Default 3.
                                          type: integer
                                          minimum: 1
                                          maximum: 2147483647
                                          format: int32
                                        failureLimit:
                                          description: Failures in a row that are tolerated. Default 2.
                                          type: integer
                                          minimum: 0
                                          maximum: 2147483647
                                          format: int32
                                        compare:
                                          description: Compares the canary's error rate with stable's.
                                          type: object
                                          properties:
                                            requests:
                                              description: A selector of counters, filled in once for each side.
                                              type: string
                                              minLength: 1
                                              maxLength: 2048
                                            errors:
                                              description: The same, for those requests that failed.
                                              type: string
                                              minLength: 1
                                              maxLength: 2048
                                            stable:
                                              description: Selectors for the stable side, if placeholders cannot tell the sides apart.
                                              type: object
                                              properties:
                                                requests:
                                                  type: string
                                                  minLength: 1
                                                  maxLength: 2048
                                                errors:
                                                  type: string
                                                  minLength: 1
                                                  maxLength: 2048
                                              required:
                                                - requests
                                                - errors
                                            minRequests:
                                              description: Canary requests that each step needs. Default 200.
                                              type: integer
                                              minimum: 1
                                              maximum: 2147483647
                                              format: int32
                                            toleratedRatio:
                                              description: Of canary to stable error rate. Default 1.5.
                                              type: number
                                              minimum: 1
                                              maximum: 100
                                            maxErrorRate:
                                              description: A ceiling on the canary's, whatever stable does.
                                              type: number
                                              minimum: 0
                                              maximum: 1
                                        name:
                                          description: "Default: the preset's."
                                          type: string
                                          maxLength: 63
                                          pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                                        preset:
                                          description: Gives the fields that this check leaves out.
                                          type: string
                                          maxLength: 63
                                          pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                                required:
                                  - checks
                        trafficRoutings:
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
                        progressDeadlineSeconds:
                          description: Seconds without progress before Stalled. Default 600.
                          type: integer
                          minimum: -2147483648
                          maximum: 2147483647
                          format: int32
                        abortOnDeadline:
                          description: Abort the release at the progress deadline.
                          type: boolean
                        rollbackWindow:
                          description: A return to one of this many stable revisions skips the steps.
                          type: integer
                          minimum: -2147483648
                          maximum: 2147483647
                          format: int32
                        failureThreshold:
                          description: How many of a step's pods may be unready. Default 0.
                          x-kubernetes-int-or-string: true
                        trafficRoutingRef:
                          description: A TrafficRouting that is to be in place during a release.
                          type: string
                        disableGenerateCanaryService:
                          type: boolean
                        analysis:
                          description: Checks that each step must pass. A failure aborts.
                          type: object
                          properties:
                            intervalSeconds:
                              description: Default 30. At least the scrape interval.
                              type: integer
                              minimum: 1
                              maximum: 3600
                            noData:
                              description: What a measurement with no data counts as.
                              type: string
                              enum:
                                - Wait
                                - Fail
                                - Pass
                            checks:
                              maxItems: 10
                              type: array
                              items:
                                type: object
                                properties:
                                  query:
                                    description: PromQL that gives one number.
                                    type: string
                                    minLength: 1
                                    maxLength: 2048
                                  min:
                                    type: number
                                  max:
                                    type: number
                                  minPasses:
                                    description: Passes in a row that each step needs. Default 3.
                                    type: integer
                                    minimum: 1
                                    maximum: 2147483647
                                    format: int32
                                  failureLimit:
                                    description: Failures in a row that are tolerated. Default 2.
                                    type: integer
                                    minimum: 0
                                    maximum: 2147483647
                                    format: int32
                                  compare:
                                    description: Compares the canary's error rate with stable's.
                                    type: object
                                    properties:
                                      requests:
                                        description: A selector of counters, filled in once for each side.
                                        type: string
                                        minLength: 1
                                        maxLength: 2048
                                      errors:
                                        description: The same, for those requests that failed.
                                        type: string
                                        minLength: 1
                                        maxLength: 2048
                                      stable:
                                        description: Selectors for the stable side, if placeholders cannot tell the sides apart.
                                        type: object
                                        properties:
                                          requests:
                                            type: string
                                            minLength: 1
                                            maxLength: 2048
                                          errors:
                                            type: string
                                            minLength: 1
                                            maxLength: 2048
                                        required:
                                          - requests
                                          - errors
                                      minRequests:
                                        description: Canary requests that each step needs. Default 200.
                                        type: integer
                                        minimum: 1
                                        maximum: 2147483647
                                        format: int32
                                      toleratedRatio:
                                        description: Of canary to stable error rate. Default 1.5.
                                        type: number
                                        minimum: 1
                                        maximum: 100
                                      maxErrorRate:
                                        description: A ceiling on the canary's, whatever stable does.
                                        type: number
                                        minimum: 0
                                        maximum: 1
                                  name:
                                    description: "Default: the preset's."
                                    type: string
                                    maxLength: 63
                                    pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                                  preset:
                                    description: Gives the fields that this check leaves out.
                                    type: string
                                    maxLength: 63
                                    pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                          required:
                            - checks
                        hooks:
                          maxItems: 20
                          type: array
                          items:
                            type: object
                            properties:
                              name:
                                type: string
                                maxLength: 63
                                pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                              url:
                                description: Of a Service in this namespace, or of an allowed host.
                                type: string
                                maxLength: 2048
                              secretName:
                                description: A Secret labelled sluice.dev/hook-secret=true, with a bearer "token", a "url", or both.
                                type: string
                                maxLength: 253
                                pattern: ^[a-z0-9]([-.a-z0-9]*[a-z0-9])?$
                              when:
                                type: string
                                enum:
                                  - BeforeRelease
                                  - BeforeStep
                                  - AfterStep
                                  - BeforePromotion
                                  - Cleanup
                              timeoutSeconds:
                                description: For one attempt. Default 10.
                                type: integer
                                minimum: 1
                                maximum: 300
                              deadlineSeconds:
                                description: When a Cleanup hook is given up. Default 300.
                                type: integer
                                minimum: 1
                                maximum: 2147483647
                                format: int32
                            required:
                              - name
                              - when
                        notifications:
                          maxItems: 5
                          type: array
                          items:
                            type: object
                            properties:
                              name:
                                type: string
                                maxLength: 63
                                pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                              url:
                                description: Of a Service in this namespace, or of an allowed host.
                                type: string
                                maxLength: 2048
                              secretName:
                                description: A Secret labelled sluice.dev/hook-secret=true, with a bearer "token", a "url", or both.
                                type: string
                                maxLength: 253
                                pattern: ^[a-z0-9]([-.a-z0-9]*[a-z0-9])?$
                              format:
                                description: Default JSON.
                                type: string
                                enum:
                                  - JSON
                                  - Slack
                                  - Teams
                              events:
                                description: "Default: all."
                                minItems: 1
                                maxItems: 5
                                type: array
                                items:
                                  type: string
                                  enum:
                                    - Started
                                    - AwaitingApproval
                                    - Promoted
                                    - Aborted
                                    - Stalled
                            required:
                              - name
              required:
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
                currentStepIndex:
                  type: integer
                  minimum: -2147483648
                  maximum: 2147483647
                  format: int32
                currentStepState:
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
                canaryStatus:
                  type: object
                  properties:
                    observedWorkloadGeneration:
                      type: integer
                      format: int64
                    observedRolloutID:
                      type: string
                    rolloutHash:
                      type: string
                    stableRevision:
                      type: string
                    podTemplateHash:
                      type: string
                    currentStepIndex:
                      type: integer
                      minimum: -2147483648
                      maximum: 2147483647
                      format: int32
                    nextStepIndex:
                      type: integer
                      minimum: -2147483648
                      maximum: 2147483647
                      description: Set it to any step to jump there.
                      format: int32
                    currentStepState:
                      type: string
                      description: Set it from StepPaused to StepReady to approve.
                    finalisingStep:
                      type: string
                    message:
                      type: string
                    lastUpdateTime:
                      type: string
                      format: date-time
                    canaryRevision:
                      type: string
                    canaryReplicas:
                      type: integer
                      minimum: -2147483648
                      maximum: 2147483647
                      format: int32
                    canaryReadyReplicas:
                      type: integer
                      minimum: -2147483648
                      maximum: 2147483647
                      format: int32
                  required:
                    - podTemplateHash
                    - nextStepIndex
                    - currentStepState
                    - finalisingStep
                    - canaryRevision
                    - canaryReplicas
                    - canaryReadyReplicas
                blueGreenStatus:
                  type: object
                  properties:
                    observedWorkloadGeneration:
                      type: integer
                      format: int64
                    observedRolloutID:
                      type: string
                    rolloutHash:
                      type: string
                    stableRevision:
                      type: string
                    podTemplateHash:
                      type: string
                    currentStepIndex:
                      type: integer
                      minimum: -2147483648
                      maximum: 2147483647
                      format: int32
                    nextStepIndex:
                      type: integer
                      minimum: -2147483648
                      maximum: 2147483647
                      description: Set it to any step to jump there.
                      format: int32
                    currentStepState:
                      type: string
                      description: Set it from StepPaused to StepReady to approve.
                    finalisingStep:
                      type: string
                    message:
                      type: string
                    lastUpdateTime:
                      type: string
                      format: date-time
                    updatedRevision:
                      type: string
                    updatedReplicas:
                      type: integer
                      minimum: -2147483648
                      maximum: 2147483647
                      format: int32
                    updatedReadyReplicas:
                      type: integer
                      minimum: -2147483648
                      maximum: 2147483647
                      format: int32
                  required:
                    - podTemplateHash
                    - nextStepIndex
                    - currentStepState
                    - finalisingStep
                    - updatedRevision
                    - updatedReplicas
                    - updatedReadyReplicas
                canaryWeight:
                  description: The canary's percentage, read back from the route.
                  type: integer
                  minimum: -2147483648
                  maximum: 2147483647
                  format: int32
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
                analysis:
                  description: The checks of the running release, or of the last.
                  type: object
                  properties:
                    release:
                      type: string
                      description: The id of the position that was measured.
                    step:
                      type: integer
                      minimum: -2147483648
                      maximum: 2147483647
                      format: int32
                    since:
                      type: string
                      format: date-time
                      description: When that step's traffic was in place.
                    windowEnd:
                      type: string
                      format: date-time
                      description: Up to when requests have been counted.
                    checks:
                      type: array
                      items:
                        type: object
                        properties:
                          name:
                            type: string
                          digest:
                            type: string
                            description: Of the definition. An edited check starts again.
                          query:
                            type: string
                          value:
                            description: For a comparison, the evidence that the canary is worse.
                            type: number
                          threshold:
                            type: object
                            properties:
                              min:
                                type: number
                              max:
                                type: number
                          verdict:
                            type: string
                            enum:
                              - Pending
                              - Passed
                              - Failed
                              - Skipped
                          measurement:
                            description: The latest.
                            type: string
                            enum:
                              - Pass
                              - Fail
                              - NoData
                              - SourceError
                          message:
                            type: string
                          passes:
                            type: integer
                            minimum: -2147483648
                            maximum: 2147483647
                            description: In a row.
                            format: int32
                          failures:
                            type: integer
                            minimum: -2147483648
                            maximum: 2147483647
                            description: In a row.
                            format: int32
                          canary:
                            description: In this step.
                            type: object
                            properties:
                              requests:
                                type: number
                              errors:
                                type: number
                            required:
                              - requests
                              - errors
                          stable:
                            description: In this step.
                            type: object
                            properties:
                              requests:
                                type: number
                              errors:
                                type: number
                            required:
                              - requests
                              - errors
                          logLikelihoods:
                            description: The comparison's state, over the whole release.
                            type: array
                            items:
                              type: number
                        required:
                          - name
                          - digest
                          - query
                          - threshold
                          - verdict
                          - message
                          - passes
                          - failures
                  required:
                    - release
                    - step
                    - since
                    - windowEnd
                    - checks
                hooks:
                  type: array
                  items:
                    type: object
                    properties:
                      name:
                        type: string
                      key:
                        type: string
                        description: The idempotency key of its latest call.
                      state:
                        type: string
                        enum:
                          - Calling
                          - Succeeded
                          - Abandoned
                      since:
                        type: string
                        format: date-time
                      failures:
                        type: integer
                        minimum: -2147483648
                        maximum: 2147483647
                        format: int32
                      error:
                        type: string
                      retryAt:
                        type: string
                        format: date-time
                      final:
                        description: Whether the call ended while the Rollout was being deleted.
                        type: boolean
                    required:
                      - name
                      - key
                      - state
                      - since
                      - failures
                history:
                  description: The last releases, newest first.
                  type: array
                  items:
                    type: object
                    properties:
                      revision:
                        type: string
                      images:
                        type: array
                        items:
                          type: string
                      replaces:
                        type: string
                      outcome:
                        type: string
                      startedAt:
                        type: string
                        format: date-time
                      endedAt:
                        type: string
                        format: date-time
                    required:
                      - revision
                      - outcome
                      - startedAt
                      - endedAt
                position:
                  description: The controller's own record of the release. Do not edit.
                  type: object
                  properties:
                    id:
                      type: string
                    revision:
                      type: string
                    startedAt:
                      type: string
                      format: date-time
                    images:
                      type: array
                      items:
                        type: string
                    setup:
                      description: The style, workload and routings with which the release began.
                      type: object
                      properties:
                        workloadRef:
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
                        style:
                          type: string
                          enum:
                            - canary
                            - partition
                            - blueGreen
                        trafficRoutings:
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
                        disableGenerateCanaryService:
                          type: boolean
                      required:
                        - workloadRef
                        - style
                        - trafficRoutings
                    setupDigest:
                      description: Tells a setup that was garbled from a spec that has changed.
                      type: string
                    podHash:
                      description: The hash label of the new pods.
                      type: string
                    stableRevision:
                      type: string
                    step:
                      type: integer
                      minimum: -2147483648
                      maximum: 2147483647
                      format: int32
                    state:
                      type: string
                      enum:
                        - Initializing
                        - BeforeStepUpgrade
                        - StepUpgrade
                        - StepTrafficRouting
                        - StepMetricsAnalysis
                        - StepPaused
                        - StepReady
                        - Completed
                    stateSince:
                      type: string
                      format: date-time
                    stepsHash:
                      type: string
                    isolated:
                      description: Whether the stable Service is to be kept off the new pods.
                      type: boolean
                    replicas:
                      description: The pods last asked for.
                      x-kubernetes-int-or-string: true
                    partial:
                      description: Whether the step left stable pods in place when it began.
                      type: boolean
                    peak:
                      description: The most pods asked for before a jump back.
                      x-kubernetes-int-or-string: true
                    baseline:
                      description: The replicas that an autoscaler would ask for if it counted one side.
                      type: integer
                      minimum: -2147483648
                      maximum: 2147483647
                      format: int32
                    spared:
                      description: In a rollback in batches, the pods that never left the revision.
                      type: integer
                      minimum: -2147483648
                      maximum: 2147483647
                      format: int32
                    traffic:
                      description: The traffic last asked for.
                      type: object
                      properties:
                        replicas:
                          x-kubernetes-int-or-string: true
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
                        - replicas
                    sharedRoute:
                      description: The TrafficRouting that the release takes part in.
                      type: string
                    exit:
                      type: string
                      enum:
                        - Success
                        - Rollback
                        - Abort
                        - Restart
                        - Deleted
                        - Disabled
                        - Bypassed
                        - ScaledToZero
                        - WorkloadDeleted
                        - Unheld
                        - Leftovers
                    replaces:
                      description: The template revision of the stable pods.
                      type: string
                    revertedTo:
                      type: string
                    workloadResumed:
                      description: Whether the exit has come to resuming the workload.
                      type: boolean
                    stableMayBeShort:
                      description: Whether the new pods may have been all that served when this exit began.
                      type: boolean
                    superseded:
                      description: An earlier release whose Cleanup hooks are still to be called.
                      type: object
                      properties:
                        id:
                          type: string
                        revision:
                          type: string
                        outcome:
                          type: string
                      required:
                        - id
                        - revision
                        - outcome
                    abortCause:
                      type: string
                    ended:
                      description: Whether an abort has finished.
                      type: boolean
                  required:
                    - id
                    - revision
                    - startedAt
                    - step
                    - state
                    - stateSince
                    - stepsHash
                  x-kubernetes-map-type: atomic
              required:
                - currentStepIndex
                - currentStepState
          description: Releases each new revision of a workload in steps.
    - name: v1alpha1
      served: true
      storage: false
      subresources:
        status: {}
      additionalPrinterColumns:
        - name: STATUS
          type: string
          jsonPath: .status.phase
        - name: CANARY_STEP
          type: integer
          jsonPath: .status.currentStepIndex
        - name: CANARY_STATE
          type: string
          jsonPath: .status.currentStepState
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
                strategy: {}
              type: object
              properties:
                workloadRef:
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
                  description: The workload, in the same namespace.
                disabled:
                  default: false
                  description: Hands the workload back to Kubernetes.
                  type: boolean
                strategy:
                  type: object
                  properties:
                    paused:
                      description: Freezes the steps. Rollback and abort still act.
                      type: boolean
                    canary:
                      type: object
                      properties:
                        steps:
                          type: array
                          items:
                            type: object
                            properties:
                              replicas:
                                description: 'Pods of the new revision in total: a number, or a percentage such as "20%".'
                                x-kubernetes-int-or-string: true
                              traffic:
                                description: Share of requests for the new revision, such as "20%".
                                type: string
                              matches:
                                description: Requests for the new revision. Any one match is enough; overrides traffic.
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
                              pause:
                                type: object
                                properties:
                                  duration:
                                    description: Seconds. Without it, the step waits for approval.
                                    type: integer
                                    minimum: -2147483648
                                    maximum: 2147483647
                                    format: int32
                              requestHeaderModifier:
                                description: Changes to the requests that go to the new revision.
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
                              analysis:
                                description: Replaces the strategy's, for this step.
                                type: object
                                properties:
                                  intervalSeconds:
                                    description: Default 30. At least the scrape interval.
                                    type: integer
                                    minimum: 1
                                    maximum: 3600
                                  noData:
                                    description: What a measurement with no data counts as.
                                    type: string
                                    enum:
                                      - Wait
                                      - Fail
                                      - Pass
                                  checks:
                                    maxItems: 10
                                    type: array
                                    items:
                                      type: object
                                      properties:
                                        query:
                                          description: PromQL that gives one number.
                                          type: string
                                          minLength: 1
                                          maxLength: 2048
                                        min:
                                          type: number
                                        max:
                                          type: number
                                        minPasses:
                                          description: Passes in a row that each step needs. Default 3.
                                          type: integer
                                          minimum: 1
                                          maximum: 2147483647
                                          format: int32
                                        failureLimit:
                                          description: Failures in a row that are tolerated. Default 2.
                                          type: integer
                                          minimum: 0
                                          maximum: 2147483647
                                          format: int32
                                        compare:
                                          description: Compares the canary's error rate with stable's.
                                          type: object
                                          properties:
                                            requests:
                                              description: A selector of counters, filled in once for each side.
                                              type: string
                                              minLength: 1
                                              maxLength: 2048
                                            errors:
                                              description: The same, for those requests that failed.
                                              type: string
                                              minLength: 1
                                              maxLength: 2048
                                            stable:
                                              description: Selectors for the stable side, if placeholders cannot tell the sides apart.
                                              type: object
                                              properties:
                                                requests:
                                                  type: string
                                                  minLength: 1
                                                  maxLength: 2048
                                                errors:
                                                  type: string
                                                  minLength: 1
                                                  maxLength: 2048
                                              required:
                                                - requests
                                                - errors
                                            minRequests:
                                              description: Canary requests that each step needs. Default 200.
                                              type: integer
                                              minimum: 1
                                              maximum: 2147483647
                                              format: int32
                                            toleratedRatio:
                                              description: Of canary to stable error rate. Default 1.5.
                                              type: number
                                              minimum: 1
                                              maximum: 100
                                            maxErrorRate:
                                              description: A ceiling on the canary's, whatever stable does.
                                              type: number
                                              minimum: 0
                                              maximum: 1
                                        name:
                                          description: "Default: the preset's."
                                          type: string
                                          maxLength: 63
                                          pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                                        preset:
                                          description: Gives the fields that this check leaves out.
                                          type: string
                                          maxLength: 63
                                          pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                                required:
                                  - checks
                              weight:
                                description: The percentage of requests, and of pods unless replicas is set.
                                type: integer
                                minimum: -2147483648
                                maximum: 2147483647
                                format: int32
                        trafficRoutings:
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
                        progressDeadlineSeconds:
                          description: Seconds without progress before Stalled. Default 600.
                          type: integer
                          minimum: -2147483648
                          maximum: 2147483647
                          format: int32
                        abortOnDeadline:
                          description: Abort the release at the progress deadline.
                          type: boolean
                        rollbackWindow:
                          description: A return to one of this many stable revisions skips the steps.
                          type: integer
                          minimum: -2147483648
                          maximum: 2147483647
                          format: int32
                        failureThreshold:
                          description: How many of a step's pods may be unready. Default 0.
                          x-kubernetes-int-or-string: true
                        trafficRoutingRef:
                          description: A TrafficRouting that is to be in place during a release.
                          type: string
                        disableGenerateCanaryService:
                          type: boolean
                        analysis:
                          description: Checks that each step must pass. A failure aborts.
                          type: object
                          properties:
                            intervalSeconds:
                              description: Default 30. At least the scrape interval.
                              type: integer
                              minimum: 1
                              maximum: 3600
                            noData:
                              description: What a measurement with no data counts as.
                              type: string
                              enum:
                                - Wait
                                - Fail
                                - Pass
                            checks:
                              maxItems: 10
                              type: array
                              items:
                                type: object
                                properties:
                                  query:
                                    description: PromQL that gives one number.
                                    type: string
                                    minLength: 1
                                    maxLength: 2048
                                  min:
                                    type: number
                                  max:
                                    type: number
                                  minPasses:
                                    description: Passes in a row that each step needs. Default 3.
                                    type: integer
                                    minimum: 1
                                    maximum: 2147483647
                                    format: int32
                                  failureLimit:
                                    description: Failures in a row that are tolerated. Default 2.
                                    type: integer
                                    minimum: 0
                                    maximum: 2147483647
                                    format: int32
                                  compare:
                                    description: Compares the canary's error rate with stable's.
                                    type: object
                                    properties:
                                      requests:
                                        description: A selector of counters, filled in once for each side.
                                        type: string
                                        minLength: 1
                                        maxLength: 2048
                                      errors:
                                        description: The same, for those requests that failed.
                                        type: string
                                        minLength: 1
                                        maxLength: 2048
                                      stable:
                                        description: Selectors for the stable side, if placeholders cannot tell the sides apart.
                                        type: object
                                        properties:
                                          requests:
                                            type: string
                                            minLength: 1
                                            maxLength: 2048
                                          errors:
                                            type: string
                                            minLength: 1
                                            maxLength: 2048
                                        required:
                                          - requests
                                          - errors
                                      minRequests:
                                        description: Canary requests that each step needs. Default 200.
                                        type: integer
                                        minimum: 1
                                        maximum: 2147483647
                                        format: int32
                                      toleratedRatio:
                                        description: Of canary to stable error rate. Default 1.5.
                                        type: number
                                        minimum: 1
                                        maximum: 100
                                      maxErrorRate:
                                        description: A ceiling on the canary's, whatever stable does.
                                        type: number
                                        minimum: 0
                                        maximum: 1
                                  name:
                                    description: "Default: the preset's."
                                    type: string
                                    maxLength: 63
                                    pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                                  preset:
                                    description: Gives the fields that this check leaves out.
                                    type: string
                                    maxLength: 63
                                    pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                          required:
                            - checks
                        hooks:
                          maxItems: 20
                          type: array
                          items:
                            type: object
                            properties:
                              name:
                                type: string
                                maxLength: 63
                                pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                              url:
                                description: Of a Service in this namespace, or of an allowed host.
                                type: string
                                maxLength: 2048
                              secretName:
                                description: A Secret labelled sluice.dev/hook-secret=true, with a bearer "token", a "url", or both.
                                type: string
                                maxLength: 253
                                pattern: ^[a-z0-9]([-.a-z0-9]*[a-z0-9])?$
                              when:
                                type: string
                                enum:
                                  - BeforeRelease
                                  - BeforeStep
                                  - AfterStep
                                  - BeforePromotion
                                  - Cleanup
                              timeoutSeconds:
                                description: For one attempt. Default 10.
                                type: integer
                                minimum: 1
                                maximum: 300
                              deadlineSeconds:
                                description: When a Cleanup hook is given up. Default 300.
                                type: integer
                                minimum: 1
                                maximum: 2147483647
                                format: int32
                            required:
                              - name
                              - when
                        notifications:
                          maxItems: 5
                          type: array
                          items:
                            type: object
                            properties:
                              name:
                                type: string
                                maxLength: 63
                                pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                              url:
                                description: Of a Service in this namespace, or of an allowed host.
                                type: string
                                maxLength: 2048
                              secretName:
                                description: A Secret labelled sluice.dev/hook-secret=true, with a bearer "token", a "url", or both.
                                type: string
                                maxLength: 253
                                pattern: ^[a-z0-9]([-.a-z0-9]*[a-z0-9])?$
                              format:
                                description: Default JSON.
                                type: string
                                enum:
                                  - JSON
                                  - Slack
                                  - Teams
                              events:
                                description: "Default: all."
                                minItems: 1
                                maxItems: 5
                                type: array
                                items:
                                  type: string
                                  enum:
                                    - Started
                                    - AwaitingApproval
                                    - Promoted
                                    - Aborted
                                    - Stalled
                            required:
                              - name
                        enableExtraWorkloadForCanary:
                          description: Run the new revision in a second Deployment.
                          type: boolean
                        patchPodTemplateMetadata:
                          description: Added to the second Deployment's pods.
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
                    blueGreen:
                      type: object
                      properties:
                        steps:
                          maxItems: 50
                          type: array
                          items:
                            type: object
                            properties:
                              replicas:
                                description: 'Pods of the new revision in total: a number, or a percentage such as "20%".'
                                x-kubernetes-int-or-string: true
                              traffic:
                                description: Share of requests for the new revision, such as "20%".
                                type: string
                              matches:
                                description: Requests for the new revision. Any one match is enough; overrides traffic.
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
                              pause:
                                type: object
                                properties:
                                  duration:
                                    description: Seconds. Without it, the step waits for approval.
                                    type: integer
                                    minimum: -2147483648
                                    maximum: 2147483647
                                    format: int32
                              requestHeaderModifier:
                                description: Changes to the requests that go to the new revision.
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
                              analysis:
                                description: Replaces the strategy's, for this step.
                                type: object
                                properties:
                                  intervalSeconds:
                                    description: Default 30. At least the scrape interval.
                                    type: integer
                                    minimum: 1
                                    maximum: 3600
                                  noData:
                                    description: What a measurement with no data counts as.
                                    type: string
                                    enum:
                                      - Wait
                                      - Fail
                                      - Pass
                                  checks:
                                    maxItems: 10
                                    type: array
                                    items:
                                      type: object
                                      properties:
                                        query:
                                          description: PromQL that gives one number.
                                          type: string
                                          minLength: 1
                                          maxLength: 2048
                                        min:
                                          type: number
                                        max:
                                          type: number
                                        minPasses:
                                          description: Passes in a row that each step needs. Default 3.
                                          type: integer
                                          minimum: 1
                                          maximum: 2147483647
                                          format: int32
                                        failureLimit:
                                          description: Failures in a row that are tolerated. Default 2.
                                          type: integer
                                          minimum: 0
                                          maximum: 2147483647
                                          format: int32
                                        compare:
                                          description: Compares the canary's error rate with stable's.
                                          type: object
                                          properties:
                                            requests:
                                              description: A selector of counters, filled in once for each side.
                                              type: string
                                              minLength: 1
                                              maxLength: 2048
                                            errors:
                                              description: The same, for those requests that failed.
                                              type: string
                                              minLength: 1
                                              maxLength: 2048
                                            stable:
                                              description: Selectors for the stable side, if placeholders cannot tell the sides apart.
                                              type: object
                                              properties:
                                                requests:
                                                  type: string
                                                  minLength: 1
                                                  maxLength: 2048
                                                errors:
                                                  type: string
                                                  minLength: 1
                                                  maxLength: 2048
                                              required:
                                                - requests
                                                - errors
                                            minRequests:
                                              description: Canary requests that each step needs. Default 200.
                                              type: integer
                                              minimum: 1
                                              maximum: 2147483647
                                              format: int32
                                            toleratedRatio:
                                              description: Of canary to stable error rate. Default 1.5.
                                              type: number
                                              minimum: 1
                                              maximum: 100
                                            maxErrorRate:
                                              description: A ceiling on the canary's, whatever stable does.
                                              type: number
                                              minimum: 0
                                              maximum: 1
                                        name:
                                          description: "Default: the preset's."
                                          type: string
                                          maxLength: 63
                                          pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                                        preset:
                                          description: Gives the fields that this check leaves out.
                                          type: string
                                          maxLength: 63
                                          pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                                required:
                                  - checks
                        trafficRoutings:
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
                        progressDeadlineSeconds:
                          description: Seconds without progress before Stalled. Default 600.
                          type: integer
                          minimum: -2147483648
                          maximum: 2147483647
                          format: int32
                        abortOnDeadline:
                          description: Abort the release at the progress deadline.
                          type: boolean
                        rollbackWindow:
                          description: A return to one of this many stable revisions skips the steps.
                          type: integer
                          minimum: -2147483648
                          maximum: 2147483647
                          format: int32
                        failureThreshold:
                          description: How many of a step's pods may be unready. Default 0.
                          x-kubernetes-int-or-string: true
                        trafficRoutingRef:
                          description: A TrafficRouting that is to be in place during a release.
                          type: string
                        disableGenerateCanaryService:
                          type: boolean
                        analysis:
                          description: Checks that each step must pass. A failure aborts.
                          type: object
                          properties:
                            intervalSeconds:
                              description: Default 30. At least the scrape interval.
                              type: integer
                              minimum: 1
                              maximum: 3600
                            noData:
                              description: What a measurement with no data counts as.
                              type: string
                              enum:
                                - Wait
                                - Fail
                                - Pass
                            checks:
                              maxItems: 10
                              type: array
                              items:
                                type: object
                                properties:
                                  query:
                                    description: PromQL that gives one number.
                                    type: string
                                    minLength: 1
                                    maxLength: 2048
                                  min:
                                    type: number
                                  max:
                                    type: number
                                  minPasses:
                                    description: Passes in a row that each step needs. Default 3.
                                    type: integer
                                    minimum: 1
                                    maximum: 2147483647
                                    format: int32
                                  failureLimit:
                                    description: Failures in a row that are tolerated. Default 2.
                                    type: integer
                                    minimum: 0
                                    maximum: 2147483647
                                    format: int32
                                  compare:
                                    description: Compares the canary's error rate with stable's.
                                    type: object
                                    properties:
                                      requests:
                                        description: A selector of counters, filled in once for each side.
                                        type: string
                                        minLength: 1
                                        maxLength: 2048
                                      errors:
                                        description: The same, for those requests that failed.
                                        type: string
                                        minLength: 1
                                        maxLength: 2048
                                      stable:
                                        description: Selectors for the stable side, if placeholders cannot tell the sides apart.
                                        type: object
                                        properties:
                                          requests:
                                            type: string
                                            minLength: 1
                                            maxLength: 2048
                                          errors:
                                            type: string
                                            minLength: 1
                                            maxLength: 2048
                                        required:
                                          - requests
                                          - errors
                                      minRequests:
                                        description: Canary requests that each step needs. Default 200.
                                        type: integer
                                        minimum: 1
                                        maximum: 2147483647
                                        format: int32
                                      toleratedRatio:
                                        description: Of canary to stable error rate. Default 1.5.
                                        type: number
                                        minimum: 1
                                        maximum: 100
                                      maxErrorRate:
                                        description: A ceiling on the canary's, whatever stable does.
                                        type: number
                                        minimum: 0
                                        maximum: 1
                                  name:
                                    description: "Default: the preset's."
                                    type: string
                                    maxLength: 63
                                    pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                                  preset:
                                    description: Gives the fields that this check leaves out.
                                    type: string
                                    maxLength: 63
                                    pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                          required:
                            - checks
                        hooks:
                          maxItems: 20
                          type: array
                          items:
                            type: object
                            properties:
                              name:
                                type: string
                                maxLength: 63
                                pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                              url:
                                description: Of a Service in this namespace, or of an allowed host.
                                type: string
                                maxLength: 2048
                              secretName:
                                description: A Secret labelled sluice.dev/hook-secret=true, with a bearer "token", a "url", or both.
                                type: string
                                maxLength: 253
                                pattern: ^[a-z0-9]([-.a-z0-9]*[a-z0-9])?$
                              when:
                                type: string
                                enum:
                                  - BeforeRelease
                                  - BeforeStep
                                  - AfterStep
                                  - BeforePromotion
                                  - Cleanup
                              timeoutSeconds:
                                description: For one attempt. Default 10.
                                type: integer
                                minimum: 1
                                maximum: 300
                              deadlineSeconds:
                                description: When a Cleanup hook is given up. Default 300.
                                type: integer
                                minimum: 1
                                maximum: 2147483647
                                format: int32
                            required:
                              - name
                              - when
                        notifications:
                          maxItems: 5
                          type: array
                          items:
                            type: object
                            properties:
                              name:
                                type: string
                                maxLength: 63
                                pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                              url:
                                description: Of a Service in this namespace, or of an allowed host.
                                type: string
                                maxLength: 2048
                              secretName:
                                description: A Secret labelled sluice.dev/hook-secret=true, with a bearer "token", a "url", or both.
                                type: string
                                maxLength: 253
                                pattern: ^[a-z0-9]([-.a-z0-9]*[a-z0-9])?$
                              format:
                                description: Default JSON.
                                type: string
                                enum:
                                  - JSON
                                  - Slack
                                  - Teams
                              events:
                                description: "Default: all."
                                minItems: 1
                                maxItems: 5
                                type: array
                                items:
                                  type: string
                                  enum:
                                    - Started
                                    - AwaitingApproval
                                    - Promoted
                                    - Aborted
                                    - Stalled
                            required:
                              - name
                objectRef:
                  type: object
                  properties:
                    workloadRef:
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
                      description: The workload, in the same namespace.
                rolloutID:
                  description: Has no effect.
                  type: string
              required:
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
                currentStepIndex:
                  type: integer
                  minimum: -2147483648
                  maximum: 2147483647
                  format: int32
                currentStepState:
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
                canaryStatus:
                  type: object
                  properties:
                    observedWorkloadGeneration:
                      type: integer
                      format: int64
                    observedRolloutID:
                      type: string
                    rolloutHash:
                      type: string
                    stableRevision:
                      type: string
                    podTemplateHash:
                      type: string
                    currentStepIndex:
                      type: integer
                      minimum: -2147483648
                      maximum: 2147483647
                      format: int32
                    nextStepIndex:
                      type: integer
                      minimum: -2147483648
                      maximum: 2147483647
                      description: Set it to any step to jump there.
                      format: int32
                    currentStepState:
                      type: string
                      description: Set it from StepPaused to StepReady to approve.
                    finalisingStep:
                      type: string
                    message:
                      type: string
                    lastUpdateTime:
                      type: string
                      format: date-time
                    canaryRevision:
                      type: string
                    canaryReplicas:
                      type: integer
                      minimum: -2147483648
                      maximum: 2147483647
                      format: int32
                    canaryReadyReplicas:
                      type: integer
                      minimum: -2147483648
                      maximum: 2147483647
                      format: int32
                  required:
                    - podTemplateHash
                    - nextStepIndex
                    - currentStepState
                    - finalisingStep
                    - canaryRevision
                    - canaryReplicas
                    - canaryReadyReplicas
                blueGreenStatus:
                  type: object
                  properties:
                    observedWorkloadGeneration:
                      type: integer
                      format: int64
                    observedRolloutID:
                      type: string
                    rolloutHash:
                      type: string
                    stableRevision:
                      type: string
                    podTemplateHash:
                      type: string
                    currentStepIndex:
                      type: integer
                      minimum: -2147483648
                      maximum: 2147483647
                      format: int32
                    nextStepIndex:
                      type: integer
                      minimum: -2147483648
                      maximum: 2147483647
                      description: Set it to any step to jump there.
                      format: int32
                    currentStepState:
                      type: string
                      description: Set it from StepPaused to StepReady to approve.
                    finalisingStep:
                      type: string
                    message:
                      type: string
                    lastUpdateTime:
                      type: string
                      format: date-time
                    updatedRevision:
                      type: string
                    updatedReplicas:
                      type: integer
                      minimum: -2147483648
                      maximum: 2147483647
                      format: int32
                    updatedReadyReplicas:
                      type: integer
                      minimum: -2147483648
                      maximum: 2147483647
                      format: int32
                  required:
                    - podTemplateHash
                    - nextStepIndex
                    - currentStepState
                    - finalisingStep
                    - updatedRevision
                    - updatedReplicas
                    - updatedReadyReplicas
                canaryWeight:
                  description: The canary's percentage, read back from the route.
                  type: integer
                  minimum: -2147483648
                  maximum: 2147483647
                  format: int32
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
                analysis:
                  description: The checks of the running release, or of the last.
                  type: object
                  properties:
                    release:
                      type: string
                      description: The id of the position that was measured.
                    step:
                      type: integer
                      minimum: -2147483648
                      maximum: 2147483647
                      format: int32
                    since:
                      type: string
                      format: date-time
                      description: When that step's traffic was in place.
                    windowEnd:
                      type: string
                      format: date-time
                      description: Up to when requests have been counted.
                    checks:
                      type: array
                      items:
                        type: object
                        properties:
                          name:
                            type: string
                          digest:
                            type: string
                            description: Of the definition. An edited check starts again.
                          query:
                            type: string
                          value:
                            description: For a comparison, the evidence that the canary is worse.
                            type: number
                          threshold:
                            type: object
                            properties:
                              min:
                                type: number
                              max:
                                type: number
                          verdict:
                            type: string
                            enum:
                              - Pending
                              - Passed
                              - Failed
                              - Skipped
                          measurement:
                            description: The latest.
                            type: string
                            enum:
                              - Pass
                              - Fail
                              - NoData
                              - SourceError
                          message:
                            type: string
                          passes:
                            type: integer
                            minimum: -2147483648
                            maximum: 2147483647
                            description: In a row.
                            format: int32
                          failures:
                            type: integer
                            minimum: -2147483648
                            maximum: 2147483647
                            description: In a row.
                            format: int32
                          canary:
                            description: In this step.
                            type: object
                            properties:
                              requests:
                                type: number
                              errors:
                                type: number
                            required:
                              - requests
                              - errors
                          stable:
                            description: In this step.
                            type: object
                            properties:
                              requests:
                                type: number
                              errors:
                                type: number
                            required:
                              - requests
                              - errors
                          logLikelihoods:
                            description: The comparison's state, over the whole release.
                            type: array
                            items:
                              type: number
                        required:
                          - name
                          - digest
                          - query
                          - threshold
                          - verdict
                          - message
                          - passes
                          - failures
                  required:
                    - release
                    - step
                    - since
                    - windowEnd
                    - checks
                hooks:
                  type: array
                  items:
                    type: object
                    properties:
                      name:
                        type: string
                      key:
                        type: string
                        description: The idempotency key of its latest call.
                      state:
                        type: string
                        enum:
                          - Calling
                          - Succeeded
                          - Abandoned
                      since:
                        type: string
                        format: date-time
                      failures:
                        type: integer
                        minimum: -2147483648
                        maximum: 2147483647
                        format: int32
                      error:
                        type: string
                      retryAt:
                        type: string
                        format: date-time
                      final:
                        description: Whether the call ended while the Rollout was being deleted.
                        type: boolean
                    required:
                      - name
                      - key
                      - state
                      - since
                      - failures
                history:
                  description: The last releases, newest first.
                  type: array
                  items:
                    type: object
                    properties:
                      revision:
                        type: string
                      images:
                        type: array
                        items:
                          type: string
                      replaces:
                        type: string
                      outcome:
                        type: string
                      startedAt:
                        type: string
                        format: date-time
                      endedAt:
                        type: string
                        format: date-time
                    required:
                      - revision
                      - outcome
                      - startedAt
                      - endedAt
                position:
                  description: The controller's own record of the release. Do not edit.
                  type: object
                  properties:
                    id:
                      type: string
                    revision:
                      type: string
                    startedAt:
                      type: string
                      format: date-time
                    images:
                      type: array
                      items:
                        type: string
                    setup:
                      description: The style, workload and routings with which the release began.
                      type: object
                      properties:
                        workloadRef:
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
                        style:
                          type: string
                          enum:
                            - canary
                            - partition
                            - blueGreen
                        trafficRoutings:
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
                        disableGenerateCanaryService:
                          type: boolean
                      required:
                        - workloadRef
                        - style
                        - trafficRoutings
                    setupDigest:
                      description: Tells a setup that was garbled from a spec that has changed.
                      type: string
                    podHash:
                      description: The hash label of the new pods.
                      type: string
                    stableRevision:
                      type: string
                    step:
                      type: integer
                      minimum: -2147483648
                      maximum: 2147483647
                      format: int32
                    state:
                      type: string
                      enum:
                        - Initializing
                        - BeforeStepUpgrade
                        - StepUpgrade
                        - StepTrafficRouting
                        - StepMetricsAnalysis
                        - StepPaused
                        - StepReady
                        - Completed
                    stateSince:
                      type: string
                      format: date-time
                    stepsHash:
                      type: string
                    isolated:
                      description: Whether the stable Service is to be kept off the new pods.
                      type: boolean
                    replicas:
                      description: The pods last asked for.
                      x-kubernetes-int-or-string: true
                    partial:
                      description: Whether the step left stable pods in place when it began.
                      type: boolean
                    peak:
                      description: The most pods asked for before a jump back.
                      x-kubernetes-int-or-string: true
                    baseline:
                      description: The replicas that an autoscaler would ask for if it counted one side.
                      type: integer
                      minimum: -2147483648
                      maximum: 2147483647
                      format: int32
                    spared:
                      description: In a rollback in batches, the pods that never left the revision.
                      type: integer
                      minimum: -2147483648
                      maximum: 2147483647
                      format: int32
                    traffic:
                      description: The traffic last asked for.
                      type: object
                      properties:
                        replicas:
                          x-kubernetes-int-or-string: true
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
                        - replicas
                    sharedRoute:
                      description: The TrafficRouting that the release takes part in.
                      type: string
                    exit:
                      type: string
                      enum:
                        - Success
                        - Rollback
                        - Abort
                        - Restart
                        - Deleted
                        - Disabled
                        - Bypassed
                        - ScaledToZero
                        - WorkloadDeleted
                        - Unheld
                        - Leftovers
                    replaces:
                      description: The template revision of the stable pods.
                      type: string
                    revertedTo:
                      type: string
                    workloadResumed:
                      description: Whether the exit has come to resuming the workload.
                      type: boolean
                    stableMayBeShort:
                      description: Whether the new pods may have been all that served when this exit began.
                      type: boolean
                    superseded:
                      description: An earlier release whose Cleanup hooks are still to be called.
                      type: object
                      properties:
                        id:
                          type: string
                        revision:
                          type: string
                        outcome:
                          type: string
                      required:
                        - id
                        - revision
                        - outcome
                    abortCause:
                      type: string
                    ended:
                      description: Whether an abort has finished.
                      type: boolean
                  required:
                    - id
                    - revision
                    - startedAt
                    - step
                    - state
                    - stateSince
                    - stepsHash
                  x-kubernetes-map-type: atomic
          description: Releases each new revision of a workload in steps.
---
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
