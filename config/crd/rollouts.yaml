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
    shortNames:
      - ro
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
              description: The workload, and how its revisions are released.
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
                      description: Replaces the pods step by step, or runs the new ones in a second Deployment.
                      type: object
                      properties:
                        steps:
                          description: What each step gives the new revision, in order.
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
                              mirror:
                                description: "In place of traffic: the share of requests that are copied, writes too."
                                type: string
                              pause:
                                description: The wait at the end of the step. Without a duration, it is for approval.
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
                                  initialDelaySeconds:
                                    description: How long new pods have traffic unjudged.
                                    type: integer
                                    minimum: 0
                                    maximum: 3600
                                  checks:
                                    maxItems: 10
                                    type: array
                                    items:
                                      type: object
                                      properties:
                                        source:
                                          description: "One that the administrator has named. Default: the controller's Prometheus."
                                          type: string
                                          maxLength: 63
                                          pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                                        query:
                                          description: Gives one number, in the source's language.
                                          type: string
                                          minLength: 1
                                          maxLength: 2048
                                        min:
                                          description: The lowest value that passes.
                                          type: number
                                        max:
                                          description: The highest value that passes.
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
                                              description: The same, for those that failed. Several may be joined by +.
                                              type: string
                                              minLength: 1
                                              maxLength: 2048
                                            good:
                                              description: In place of errors, such as a histogram's bucket. The rest count as errors.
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
                                                  description: A selector of counters.
                                                errors:
                                                  description: The same, for those that failed. Several may be joined by +.
                                                  type: string
                                                  minLength: 1
                                                  maxLength: 2048
                                                good:
                                                  description: In place of errors, such as a histogram's bucket. The rest count as errors.
                                                  type: string
                                                  minLength: 1
                                                  maxLength: 2048
                                              required:
                                                - requests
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
                                        seconds:
                                          description: "For a -slow preset: the bound of one of its buckets."
                                          type: number
                                          minimum: 0.0001
                                          maximum: 3600
                                        pods:
                                          description: Fails if a new pod restarts too often or cannot start. It needs no source.
                                          type: object
                                          properties:
                                            maxRestarts:
                                              description: In one pod, within this release. Default 0.
                                              type: integer
                                              minimum: 0
                                              maximum: 2147483647
                                              format: int32
                                        dryRun:
                                          description: Measured and shown, but never holds or fails a release.
                                          type: boolean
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
                                    description: All of these must pass.
                                required:
                                  - checks
                        trafficRoutings:
                          description: The Services and routes by which traffic is split.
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
                          description: Create no canary Service, for routes that tell the revisions apart by themselves.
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
                            initialDelaySeconds:
                              description: How long new pods have traffic unjudged.
                              type: integer
                              minimum: 0
                              maximum: 3600
                            checks:
                              maxItems: 10
                              type: array
                              items:
                                type: object
                                properties:
                                  source:
                                    description: "One that the administrator has named. Default: the controller's Prometheus."
                                    type: string
                                    maxLength: 63
                                    pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                                  query:
                                    description: Gives one number, in the source's language.
                                    type: string
                                    minLength: 1
                                    maxLength: 2048
                                  min:
                                    description: The lowest value that passes.
                                    type: number
                                  max:
                                    description: The highest value that passes.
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
                                        description: The same, for those that failed. Several may be joined by +.
                                        type: string
                                        minLength: 1
                                        maxLength: 2048
                                      good:
                                        description: In place of errors, such as a histogram's bucket. The rest count as errors.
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
                                            description: A selector of counters.
                                          errors:
                                            description: The same, for those that failed. Several may be joined by +.
                                            type: string
                                            minLength: 1
                                            maxLength: 2048
                                          good:
                                            description: In place of errors, such as a histogram's bucket. The rest count as errors.
                                            type: string
                                            minLength: 1
                                            maxLength: 2048
                                        required:
                                          - requests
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
                                  seconds:
                                    description: "For a -slow preset: the bound of one of its buckets."
                                    type: number
                                    minimum: 0.0001
                                    maximum: 3600
                                  pods:
                                    description: Fails if a new pod restarts too often or cannot start. It needs no source.
                                    type: object
                                    properties:
                                      maxRestarts:
                                        description: In one pod, within this release. Default 0.
                                        type: integer
                                        minimum: 0
                                        maximum: 2147483647
                                        format: int32
                                  dryRun:
                                    description: Measured and shown, but never holds or fails a release.
                                    type: boolean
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
                              description: All of these must pass.
                          required:
                            - checks
                        hooks:
                          description: Requests and Jobs that can hold a release or fail it.
                          maxItems: 20
                          type: array
                          items:
                            type: object
                            properties:
                              name:
                                type: string
                                maxLength: 63
                                pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                                description: Unique in its list.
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
                                  - BeforeTraffic
                                  - DuringStep
                                  - AfterStep
                                  - BeforePromotion
                                  - Cleanup
                                description: The point of a release at which it is called.
                              job:
                                description: "In place of url: each attempt runs one Job, whose result is the answer."
                                type: object
                                properties:
                                  cronJobName:
                                    type: string
                                    maxLength: 253
                                    pattern: ^[a-z0-9]([-.a-z0-9]*[a-z0-9])?$
                                    description: A CronJob labelled sluice.dev/hook-job=true.
                                required:
                                  - cronJobName
                              failureLimit:
                                description: Failed attempts that a release tolerates. One more aborts it.
                                type: integer
                                minimum: 0
                                maximum: 2147483647
                                format: int32
                              metadata:
                                description: Passed on in the payload.
                                type: object
                                additionalProperties:
                                  type: string
                                  maxLength: 4096
                              format:
                                description: Of the payload. Default JSON.
                                type: string
                                enum:
                                  - JSON
                                  - Flagger
                              timeoutSeconds:
                                description: "For one attempt. For a request: default 10, at most 300."
                                type: integer
                                minimum: 1
                                maximum: 86400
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
                          description: Receivers that are told of a release. It never waits for them.
                          maxItems: 5
                          type: array
                          items:
                            type: object
                            properties:
                              name:
                                type: string
                                maxLength: 63
                                pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                                description: Unique in its list.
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
                                maxItems: 6
                                type: array
                                items:
                                  type: string
                                  enum:
                                    - Started
                                    - AwaitingApproval
                                    - Promoted
                                    - Aborted
                                    - Stalled
                                    - Bypassed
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
                              description: Labels to add.
                              type: object
                              additionalProperties:
                                type: string
                            annotations:
                              description: Annotations to add.
                              type: object
                              additionalProperties:
                                type: string
                    blueGreen:
                      description: Starts the new pods beside all of the old ones, which stay until the promotion.
                      type: object
                      properties:
                        steps:
                          description: What each step gives the new revision, in order.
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
                              mirror:
                                description: "In place of traffic: the share of requests that are copied, writes too."
                                type: string
                              pause:
                                description: The wait at the end of the step. Without a duration, it is for approval.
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
                                  initialDelaySeconds:
                                    description: How long new pods have traffic unjudged.
                                    type: integer
                                    minimum: 0
                                    maximum: 3600
                                  checks:
                                    maxItems: 10
                                    type: array
                                    items:
                                      type: object
                                      properties:
                                        source:
                                          description: "One that the administrator has named. Default: the controller's Prometheus."
                                          type: string
                                          maxLength: 63
                                          pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                                        query:
                                          description: Gives one number, in the source's language.
                                          type: string
                                          minLength: 1
                                          maxLength: 2048
                                        min:
                                          description: The lowest value that passes.
                                          type: number
                                        max:
                                          description: The highest value that passes.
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
                                              description: The same, for those that failed. Several may be joined by +.
                                              type: string
                                              minLength: 1
                                              maxLength: 2048
                                            good:
                                              description: In place of errors, such as a histogram's bucket. The rest count as errors.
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
                                                  description: A selector of counters.
                                                errors:
                                                  description: The same, for those that failed. Several may be joined by +.
                                                  type: string
                                                  minLength: 1
                                                  maxLength: 2048
                                                good:
                                                  description: In place of errors, such as a histogram's bucket. The rest count as errors.
                                                  type: string
                                                  minLength: 1
                                                  maxLength: 2048
                                              required:
                                                - requests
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
                                        seconds:
                                          description: "For a -slow preset: the bound of one of its buckets."
                                          type: number
                                          minimum: 0.0001
                                          maximum: 3600
                                        pods:
                                          description: Fails if a new pod restarts too often or cannot start. It needs no source.
                                          type: object
                                          properties:
                                            maxRestarts:
                                              description: In one pod, within this release. Default 0.
                                              type: integer
                                              minimum: 0
                                              maximum: 2147483647
                                              format: int32
                                        dryRun:
                                          description: Measured and shown, but never holds or fails a release.
                                          type: boolean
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
                                    description: All of these must pass.
                                required:
                                  - checks
                        trafficRoutings:
                          description: The Services and routes by which traffic is split.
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
                          description: Create no canary Service, for routes that tell the revisions apart by themselves.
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
                            initialDelaySeconds:
                              description: How long new pods have traffic unjudged.
                              type: integer
                              minimum: 0
                              maximum: 3600
                            checks:
                              maxItems: 10
                              type: array
                              items:
                                type: object
                                properties:
                                  source:
                                    description: "One that the administrator has named. Default: the controller's Prometheus."
                                    type: string
                                    maxLength: 63
                                    pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                                  query:
                                    description: Gives one number, in the source's language.
                                    type: string
                                    minLength: 1
                                    maxLength: 2048
                                  min:
                                    description: The lowest value that passes.
                                    type: number
                                  max:
                                    description: The highest value that passes.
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
                                        description: The same, for those that failed. Several may be joined by +.
                                        type: string
                                        minLength: 1
                                        maxLength: 2048
                                      good:
                                        description: In place of errors, such as a histogram's bucket. The rest count as errors.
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
                                            description: A selector of counters.
                                          errors:
                                            description: The same, for those that failed. Several may be joined by +.
                                            type: string
                                            minLength: 1
                                            maxLength: 2048
                                          good:
                                            description: In place of errors, such as a histogram's bucket. The rest count as errors.
                                            type: string
                                            minLength: 1
                                            maxLength: 2048
                                        required:
                                          - requests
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
                                  seconds:
                                    description: "For a -slow preset: the bound of one of its buckets."
                                    type: number
                                    minimum: 0.0001
                                    maximum: 3600
                                  pods:
                                    description: Fails if a new pod restarts too often or cannot start. It needs no source.
                                    type: object
                                    properties:
                                      maxRestarts:
                                        description: In one pod, within this release. Default 0.
                                        type: integer
                                        minimum: 0
                                        maximum: 2147483647
                                        format: int32
                                  dryRun:
                                    description: Measured and shown, but never holds or fails a release.
                                    type: boolean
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
                              description: All of these must pass.
                          required:
                            - checks
                        hooks:
                          description: Requests and Jobs that can hold a release or fail it.
                          maxItems: 20
                          type: array
                          items:
                            type: object
                            properties:
                              name:
                                type: string
                                maxLength: 63
                                pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                                description: Unique in its list.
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
                                  - BeforeTraffic
                                  - DuringStep
                                  - AfterStep
                                  - BeforePromotion
                                  - Cleanup
                                description: The point of a release at which it is called.
                              job:
                                description: "In place of url: each attempt runs one Job, whose result is the answer."
                                type: object
                                properties:
                                  cronJobName:
                                    type: string
                                    maxLength: 253
                                    pattern: ^[a-z0-9]([-.a-z0-9]*[a-z0-9])?$
                                    description: A CronJob labelled sluice.dev/hook-job=true.
                                required:
                                  - cronJobName
                              failureLimit:
                                description: Failed attempts that a release tolerates. One more aborts it.
                                type: integer
                                minimum: 0
                                maximum: 2147483647
                                format: int32
                              metadata:
                                description: Passed on in the payload.
                                type: object
                                additionalProperties:
                                  type: string
                                  maxLength: 4096
                              format:
                                description: Of the payload. Default JSON.
                                type: string
                                enum:
                                  - JSON
                                  - Flagger
                              timeoutSeconds:
                                description: "For one attempt. For a request: default 10, at most 300."
                                type: integer
                                minimum: 1
                                maximum: 86400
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
                          description: Receivers that are told of a release. It never waits for them.
                          maxItems: 5
                          type: array
                          items:
                            type: object
                            properties:
                              name:
                                type: string
                                maxLength: 63
                                pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                                description: Unique in its list.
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
                                maxItems: 6
                                type: array
                                items:
                                  type: string
                                  enum:
                                    - Started
                                    - AwaitingApproval
                                    - Promoted
                                    - Aborted
                                    - Stalled
                                    - Bypassed
                            required:
                              - name
                  description: "How a new revision is released: one of canary and blueGreen."
              required:
                - strategy
            status:
              description: The running release, and those before it.
              type: object
              properties:
                observedGeneration:
                  description: The generation of the spec that this describes.
                  type: integer
                  format: int64
                phase:
                  description: Initial, Healthy, Progressing, Degraded, Disabling, Disabled or Terminating.
                  type: string
                message:
                  description: What is happening, and what to do about it.
                  type: string
                currentStepIndex:
                  type: integer
                  minimum: -2147483648
                  maximum: 2147483647
                  description: The step, from 1. A copy for printing.
                  format: int32
                currentStepState:
                  type: string
                  description: The step's state. A copy for printing.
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
                canaryStatus:
                  description: The release, as Kruise Rollouts' clients read it.
                  type: object
                  properties:
                    observedWorkloadGeneration:
                      description: The workload's generation that this describes.
                      type: integer
                      format: int64
                    observedRolloutID:
                      description: The workload's rollout-id label, or else the revision.
                      type: string
                    rolloutHash:
                      description: Of the steps.
                      type: string
                    stableRevision:
                      description: The hash label of the stable pods.
                      type: string
                    podTemplateHash:
                      type: string
                      description: The hash label of the new pods.
                    currentStepIndex:
                      description: The step, from 1.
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
                      description: What an exit is doing; END once it is done.
                    message:
                      description: The same as status.message.
                      type: string
                    lastUpdateTime:
                      description: When the step's state began.
                      type: string
                      format: date-time
                    canaryRevision:
                      type: string
                      description: The revision in release, by the name that commands take.
                    canaryReplicas:
                      type: integer
                      minimum: -2147483648
                      maximum: 2147483647
                      description: Pods of that revision.
                      format: int32
                    canaryReadyReplicas:
                      type: integer
                      minimum: -2147483648
                      maximum: 2147483647
                      description: Those of them that are ready.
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
                  description: The same, for the blue-green strategy.
                  type: object
                  properties:
                    observedWorkloadGeneration:
                      description: The workload's generation that this describes.
                      type: integer
                      format: int64
                    observedRolloutID:
                      description: The workload's rollout-id label, or else the revision.
                      type: string
                    rolloutHash:
                      description: Of the steps.
                      type: string
                    stableRevision:
                      description: The hash label of the stable pods.
                      type: string
                    podTemplateHash:
                      type: string
                      description: The hash label of the new pods.
                    currentStepIndex:
                      description: The step, from 1.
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
                      description: What an exit is doing; END once it is done.
                    message:
                      description: The same as status.message.
                      type: string
                    lastUpdateTime:
                      description: When the step's state began.
                      type: string
                      format: date-time
                    updatedRevision:
                      type: string
                      description: The revision in release, by the name that commands take.
                    updatedReplicas:
                      type: integer
                      minimum: -2147483648
                      maximum: 2147483647
                      description: Pods of that revision.
                      format: int32
                    updatedReadyReplicas:
                      type: integer
                      minimum: -2147483648
                      maximum: 2147483647
                      description: Those of them that are ready.
                      format: int32
                  required:
                    - podTemplateHash
                    - nextStepIndex
                    - currentStepState
                    - finalisingStep
                    - updatedRevision
                    - updatedReplicas
                    - updatedReadyReplicas
                policies:
                  description: The RolloutPolicies in force.
                  type: array
                  items:
                    type: string
                canaryWeight:
                  description: The canary's percentage, read back from the route.
                  type: integer
                  minimum: -2147483648
                  maximum: 2147483647
                  format: int32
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
                      description: The step whose checks these are.
                      format: int32
                    since:
                      description: When that step's traffic was in place and warm. Until it is set, only pods are checked.
                      type: string
                      format: date-time
                    windowEnd:
                      description: Up to when the default source has been read.
                      type: string
                      format: date-time
                    sources:
                      description: The same for the other sources, which have delays of their own.
                      type: array
                      items:
                        type: object
                        properties:
                          name:
                            type: string
                            description: Its name.
                          windowEnd:
                            type: string
                            format: date-time
                            description: Up to when it has been read.
                        required:
                          - name
                          - windowEnd
                    warmPods:
                      description: The most new pods that a warm-up has begun for.
                      type: integer
                      minimum: -2147483648
                      maximum: 2147483647
                      format: int32
                    checks:
                      type: array
                      items:
                        type: object
                        properties:
                          name:
                            type: string
                            description: The check's name.
                          digest:
                            type: string
                            description: Of the definition. An edited check starts again.
                          query:
                            type: string
                            description: As it was last sent.
                          source:
                            description: Unset for the default.
                            type: string
                          ofPods:
                            description: Set for a check of pods, which has no query.
                            type: boolean
                          dryRun:
                            description: If set, the verdict has no effect.
                            type: boolean
                          value:
                            description: For a comparison, the evidence that the canary is worse.
                            type: number
                          threshold:
                            type: object
                            properties:
                              min:
                                description: The lower.
                                type: number
                              max:
                                description: The upper.
                                type: number
                            description: The bounds on the value.
                          verdict:
                            type: string
                            enum:
                              - Pending
                              - Passed
                              - Failed
                              - Skipped
                            description: Failed aborts the release.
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
                            description: What was measured, for people.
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
                                description: All requests.
                              errors:
                                type: number
                                description: Those that failed.
                            required:
                              - requests
                              - errors
                          stable:
                            description: In this step.
                            type: object
                            properties:
                              requests:
                                type: number
                                description: All requests.
                              errors:
                                type: number
                                description: Those that failed.
                            required:
                              - requests
                              - errors
                          logLikelihoods:
                            description: The comparison's state, over the whole release.
                            type: array
                            items:
                              type: number
                          stuckSince:
                            description: Since when a container has been kept from starting by what may pass.
                            type: string
                            format: date-time
                          earlierRestarts:
                            description: What a pod check leaves out, for pods that are older than the release.
                            type: array
                            items:
                              type: object
                              properties:
                                container:
                                  type: string
                                  description: The pod's UID and its name.
                                count:
                                  type: integer
                                  minimum: -2147483648
                                  maximum: 2147483647
                                  description: Its restarts.
                                  format: int32
                              required:
                                - container
                                - count
                        required:
                          - name
                          - digest
                          - query
                          - threshold
                          - verdict
                          - message
                          - passes
                          - failures
                      description: The state of each check.
                  required:
                    - release
                    - step
                    - checks
                dryRuns:
                  description: What the running release's dry-run checks would have done so far.
                  type: array
                  items:
                    type: object
                    properties:
                      check:
                        type: string
                        description: The check's name.
                      step:
                        type: integer
                        minimum: -2147483648
                        maximum: 2147483647
                        description: The step.
                        format: int32
                      wouldHave:
                        type: string
                        enum:
                          - Failed
                          - Held
                        description: What the check would have done to the release.
                      message:
                        type: string
                        description: What was measured.
                    required:
                      - check
                      - step
                      - wouldHave
                      - message
                checkRun:
                  description: The answer to "sluice check", for as long as it is asked for.
                  type: object
                  properties:
                    id:
                      type: string
                      description: The value of the annotation that asked for it.
                    error:
                      description: Why some or all of the queries were not run.
                      type: string
                    queries:
                      type: array
                      items:
                        type: object
                        properties:
                          check:
                            type: string
                            description: The check's name.
                          source:
                            description: Unset for the default.
                            type: string
                          query:
                            type: string
                            description: Filled in for the stable pods.
                          value:
                            description: What it gives.
                            type: number
                          error:
                            description: Why it gives no number.
                            type: string
                          note:
                            description: What else there is to know.
                            type: string
                        required:
                          - check
                          - query
                      description: The results.
                  required:
                    - id
                    - queries
                hooks:
                  description: The latest call of each hook.
                  type: array
                  items:
                    type: object
                    properties:
                      name:
                        type: string
                        description: The hook's name.
                      key:
                        type: string
                        description: The idempotency key of its latest call.
                      state:
                        type: string
                        enum:
                          - Calling
                          - Succeeded
                          - Failed
                          - Abandoned
                        description: How that call stands.
                      since:
                        type: string
                        format: date-time
                        description: When it was first tried.
                      failures:
                        type: integer
                        minimum: -2147483648
                        maximum: 2147483647
                        description: Attempts that have failed.
                        format: int32
                      unsent:
                        description: Those of them that failed before a request was sent, and do not count.
                        type: integer
                        minimum: -2147483648
                        maximum: 2147483647
                        format: int32
                      error:
                        description: Why the last one failed.
                        type: string
                      retryAt:
                        description: When the next one is due.
                        type: string
                        format: date-time
                      release:
                        description: The id of the position that the call is about.
                        type: string
                      step:
                        description: The step that it is about.
                        type: integer
                        minimum: -2147483648
                        maximum: 2147483647
                        format: int32
                      round:
                        description: Which call of a DuringStep hook this is in the release, from 1.
                        type: integer
                        minimum: -2147483648
                        maximum: 2147483647
                        format: int32
                      earlierFailures:
                        description: Failed attempts of the hook's earlier calls in the release.
                        type: integer
                        minimum: -2147483648
                        maximum: 2147483647
                        format: int32
                      job:
                        description: The Job of the latest attempt.
                        type: object
                        properties:
                          name:
                            type: string
                            description: Its name, which is stored before it is created.
                          since:
                            description: When it was first seen.
                            type: string
                            format: date-time
                          uid:
                            description: Set once it has been seen.
                            type: string
                          state:
                            type: string
                            enum:
                              - Active
                              - Failed
                              - Removed
                            description: A Job that has failed stays a while, for its logs.
                        required:
                          - name
                          - state
                      final:
                        description: Whether the call ended while the Rollout was being deleted.
                        type: boolean
                    required:
                      - name
                      - key
                      - state
                      - since
                      - failures
                actors:
                  description: Who has steered the running release, oldest first.
                  type: array
                  items:
                    type: object
                    properties:
                      action:
                        type: string
                        enum:
                          - Approved
                          - Promoted
                          - Aborted
                          - Bypassed
                          - Overridden
                        description: A jump forward counts as Approved.
                      user:
                        type: string
                        description: The name under which the API server authenticated the request.
                      step:
                        description: The step that the release was at.
                        type: integer
                        minimum: -2147483648
                        maximum: 2147483647
                        format: int32
                      at:
                        type: string
                        format: date-time
                        description: When the request was made.
                    required:
                      - action
                      - user
                      - at
                requestedBy:
                  description: Who has just approved or jumped by writing status. Set by admission.
                  type: object
                  properties:
                    value:
                      type: string
                      description: What was asked for.
                    user:
                      type: string
                      description: The name under which the API server authenticated the request.
                    at:
                      type: string
                      format: date-time
                      description: When the request was made.
                  required:
                    - value
                    - user
                    - at
                history:
                  description: The last releases, newest first.
                  type: array
                  items:
                    type: object
                    properties:
                      revision:
                        type: string
                        description: Sluice's hash of the pod template.
                      images:
                        description: The images of the template's containers.
                        type: array
                        items:
                          type: string
                      changeCause:
                        description: The workload's kubernetes.io/change-cause when the release began, cut at 256 characters.
                        type: string
                      replaces:
                        description: The revision that was stable before.
                        type: string
                      outcome:
                        type: string
                        description: Promoted, RolledBack, Aborted, Superseded, HandedBack, Abandoned or Unheld.
                      reason:
                        description: Why the release ended, in a sentence.
                        type: string
                      step:
                        description: The step that was reached. Unset if none began.
                        type: integer
                        minimum: -2147483648
                        maximum: 2147483647
                        format: int32
                      actors:
                        description: Who steered the release, oldest first; the last 20.
                        type: array
                        items:
                          type: object
                          properties:
                            action:
                              type: string
                              enum:
                                - Approved
                                - Promoted
                                - Aborted
                                - Bypassed
                                - Overridden
                              description: A jump forward counts as Approved.
                            user:
                              type: string
                              description: The name under which the API server authenticated the request.
                            step:
                              description: The step that the release was at.
                              type: integer
                              minimum: -2147483648
                              maximum: 2147483647
                              format: int32
                            at:
                              type: string
                              format: date-time
                              description: When the request was made.
                          required:
                            - action
                            - user
                            - at
                      overridden:
                        description: Whether an approver has let it through its policies' windows and freezes.
                        type: boolean
                      abortedWith:
                        description: The member of its group whose abort or revert has aborted it.
                        type: string
                      dryRuns:
                        description: The dry-run checks that would have failed it or held it.
                        type: array
                        items:
                          type: object
                          properties:
                            check:
                              type: string
                              description: The check's name.
                            step:
                              type: integer
                              minimum: -2147483648
                              maximum: 2147483647
                              description: The step.
                              format: int32
                            wouldHave:
                              type: string
                              enum:
                                - Failed
                                - Held
                              description: What the check would have done to the release.
                            message:
                              type: string
                              description: What was measured.
                          required:
                            - check
                            - step
                            - wouldHave
                            - message
                      startedAt:
                        type: string
                        format: date-time
                        description: When the release began.
                      endedAt:
                        type: string
                        format: date-time
                        description: When it ended.
                      members:
                        description: The releases of its group that its abort or revert takes back too.
                        type: array
                        items:
                          type: object
                          properties:
                            name:
                              type: string
                              description: The member's name.
                            release:
                              type: string
                              description: Tells that release from its others.
                          required:
                            - name
                            - release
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
                      description: Tells this release from another of the same revision.
                    revision:
                      type: string
                      description: Sluice's hash of the pod template that is being released.
                    startedAt:
                      type: string
                      format: date-time
                      description: When the release began.
                    images:
                      description: The images of the template's containers.
                      type: array
                      items:
                        type: string
                    changeCause:
                      description: The workload's kubernetes.io/change-cause when the release began, cut at 256 characters.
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
                          description: The workload.
                        style:
                          type: string
                          enum:
                            - canary
                            - partition
                            - blueGreen
                          description: How the new pods are run.
                        trafficRoutings:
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
                          description: The Services and routes.
                        disableGenerateCanaryService:
                          description: Whether the release does without a canary Service.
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
                      description: The hash label of the stable pods.
                      type: string
                    step:
                      type: integer
                      minimum: -2147483648
                      maximum: 2147483647
                      description: The step, from 1.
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
                      description: How far that step has come.
                    stateSince:
                      type: string
                      format: date-time
                      description: When that state began.
                    stepsHash:
                      type: string
                      description: Of the steps as they were last read.
                    steps:
                      description: Those steps as JSON, from which an edit is told.
                      type: string
                    isolated:
                      description: Whether the stable Service is to be kept off the new pods.
                      type: boolean
                    unexposed:
                      description: Whether the first new pods are still to be let into service.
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
                          description: The pods that must be ready before they get this traffic.
                        weight:
                          description: The percentage of requests.
                          type: integer
                          minimum: -2147483648
                          maximum: 2147483647
                          format: int32
                        matches:
                          description: The requests that go to the new revision.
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
                        mirror:
                          description: The percentage of requests that are copied to the new revision.
                          type: integer
                          minimum: -2147483648
                          maximum: 2147483647
                          format: int32
                        stickyId:
                          description: What the cookies of sticky routings say.
                          type: string
                          pattern: ^[a-z0-9-]{1,80}$
                      required:
                        - replicas
                    sharedRoute:
                      description: The TrafficRouting that the release takes part in.
                      type: string
                    overridden:
                      description: Whether an approver has let it through its policies' windows and freezes.
                      type: boolean
                    members:
                      description: The releases of its group that its abort or revert takes back too.
                      type: array
                      items:
                        type: object
                        properties:
                          name:
                            type: string
                            description: The member's name.
                          release:
                            type: string
                            description: Tells that release from its others.
                        required:
                          - name
                          - release
                    passed:
                      description: What it has passed, while it waits for its group.
                      type: string
                      enum:
                        - Step
                        - All
                    abortedWith:
                      description: The member of its group whose abort or revert has aborted it.
                      type: string
                    exit:
                      description: "Why the steps have ended. Restart: what the release before set up is being removed."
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
                      description: The stable template, once the workload is back on it.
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
                          description: Its id.
                        revision:
                          type: string
                          description: Its revision.
                        outcome:
                          type: string
                          description: How it ended.
                      required:
                        - id
                        - revision
                        - outcome
                    abortCause:
                      description: Why Sluice itself aborted the release.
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
              description: The workload, and how its revisions are released.
              default:
                strategy: {}
              type: object
              properties:
                workloadRef:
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
                      description: Replaces the pods step by step, or runs the new ones in a second Deployment.
                      type: object
                      properties:
                        steps:
                          description: What each step gives the new revision, in order.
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
                              mirror:
                                description: "In place of traffic: the share of requests that are copied, writes too."
                                type: string
                              pause:
                                description: The wait at the end of the step. Without a duration, it is for approval.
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
                                  initialDelaySeconds:
                                    description: How long new pods have traffic unjudged.
                                    type: integer
                                    minimum: 0
                                    maximum: 3600
                                  checks:
                                    maxItems: 10
                                    type: array
                                    items:
                                      type: object
                                      properties:
                                        source:
                                          description: "One that the administrator has named. Default: the controller's Prometheus."
                                          type: string
                                          maxLength: 63
                                          pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                                        query:
                                          description: Gives one number, in the source's language.
                                          type: string
                                          minLength: 1
                                          maxLength: 2048
                                        min:
                                          description: The lowest value that passes.
                                          type: number
                                        max:
                                          description: The highest value that passes.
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
                                              description: The same, for those that failed. Several may be joined by +.
                                              type: string
                                              minLength: 1
                                              maxLength: 2048
                                            good:
                                              description: In place of errors, such as a histogram's bucket. The rest count as errors.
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
                                                  description: A selector of counters.
                                                errors:
                                                  description: The same, for those that failed. Several may be joined by +.
                                                  type: string
                                                  minLength: 1
                                                  maxLength: 2048
                                                good:
                                                  description: In place of errors, such as a histogram's bucket. The rest count as errors.
                                                  type: string
                                                  minLength: 1
                                                  maxLength: 2048
                                              required:
                                                - requests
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
                                        seconds:
                                          description: "For a -slow preset: the bound of one of its buckets."
                                          type: number
                                          minimum: 0.0001
                                          maximum: 3600
                                        pods:
                                          description: Fails if a new pod restarts too often or cannot start. It needs no source.
                                          type: object
                                          properties:
                                            maxRestarts:
                                              description: In one pod, within this release. Default 0.
                                              type: integer
                                              minimum: 0
                                              maximum: 2147483647
                                              format: int32
                                        dryRun:
                                          description: Measured and shown, but never holds or fails a release.
                                          type: boolean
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
                                    description: All of these must pass.
                                required:
                                  - checks
                              weight:
                                description: The percentage of requests, and of pods unless replicas is set.
                                type: integer
                                minimum: -2147483648
                                maximum: 2147483647
                                format: int32
                        trafficRoutings:
                          description: The Services and routes by which traffic is split.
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
                          description: Create no canary Service, for routes that tell the revisions apart by themselves.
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
                            initialDelaySeconds:
                              description: How long new pods have traffic unjudged.
                              type: integer
                              minimum: 0
                              maximum: 3600
                            checks:
                              maxItems: 10
                              type: array
                              items:
                                type: object
                                properties:
                                  source:
                                    description: "One that the administrator has named. Default: the controller's Prometheus."
                                    type: string
                                    maxLength: 63
                                    pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                                  query:
                                    description: Gives one number, in the source's language.
                                    type: string
                                    minLength: 1
                                    maxLength: 2048
                                  min:
                                    description: The lowest value that passes.
                                    type: number
                                  max:
                                    description: The highest value that passes.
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
                                        description: The same, for those that failed. Several may be joined by +.
                                        type: string
                                        minLength: 1
                                        maxLength: 2048
                                      good:
                                        description: In place of errors, such as a histogram's bucket. The rest count as errors.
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
                                            description: A selector of counters.
                                          errors:
                                            description: The same, for those that failed. Several may be joined by +.
                                            type: string
                                            minLength: 1
                                            maxLength: 2048
                                          good:
                                            description: In place of errors, such as a histogram's bucket. The rest count as errors.
                                            type: string
                                            minLength: 1
                                            maxLength: 2048
                                        required:
                                          - requests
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
                                  seconds:
                                    description: "For a -slow preset: the bound of one of its buckets."
                                    type: number
                                    minimum: 0.0001
                                    maximum: 3600
                                  pods:
                                    description: Fails if a new pod restarts too often or cannot start. It needs no source.
                                    type: object
                                    properties:
                                      maxRestarts:
                                        description: In one pod, within this release. Default 0.
                                        type: integer
                                        minimum: 0
                                        maximum: 2147483647
                                        format: int32
                                  dryRun:
                                    description: Measured and shown, but never holds or fails a release.
                                    type: boolean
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
                              description: All of these must pass.
                          required:
                            - checks
                        hooks:
                          description: Requests and Jobs that can hold a release or fail it.
                          maxItems: 20
                          type: array
                          items:
                            type: object
                            properties:
                              name:
                                type: string
                                maxLength: 63
                                pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                                description: Unique in its list.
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
                                  - BeforeTraffic
                                  - DuringStep
                                  - AfterStep
                                  - BeforePromotion
                                  - Cleanup
                                description: The point of a release at which it is called.
                              job:
                                description: "In place of url: each attempt runs one Job, whose result is the answer."
                                type: object
                                properties:
                                  cronJobName:
                                    type: string
                                    maxLength: 253
                                    pattern: ^[a-z0-9]([-.a-z0-9]*[a-z0-9])?$
                                    description: A CronJob labelled sluice.dev/hook-job=true.
                                required:
                                  - cronJobName
                              failureLimit:
                                description: Failed attempts that a release tolerates. One more aborts it.
                                type: integer
                                minimum: 0
                                maximum: 2147483647
                                format: int32
                              metadata:
                                description: Passed on in the payload.
                                type: object
                                additionalProperties:
                                  type: string
                                  maxLength: 4096
                              format:
                                description: Of the payload. Default JSON.
                                type: string
                                enum:
                                  - JSON
                                  - Flagger
                              timeoutSeconds:
                                description: "For one attempt. For a request: default 10, at most 300."
                                type: integer
                                minimum: 1
                                maximum: 86400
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
                          description: Receivers that are told of a release. It never waits for them.
                          maxItems: 5
                          type: array
                          items:
                            type: object
                            properties:
                              name:
                                type: string
                                maxLength: 63
                                pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                                description: Unique in its list.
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
                                maxItems: 6
                                type: array
                                items:
                                  type: string
                                  enum:
                                    - Started
                                    - AwaitingApproval
                                    - Promoted
                                    - Aborted
                                    - Stalled
                                    - Bypassed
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
                              description: Labels to add.
                              type: object
                              additionalProperties:
                                type: string
                            annotations:
                              description: Annotations to add.
                              type: object
                              additionalProperties:
                                type: string
                    blueGreen:
                      description: Starts the new pods beside all of the old ones, which stay until the promotion.
                      type: object
                      properties:
                        steps:
                          description: What each step gives the new revision, in order.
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
                              mirror:
                                description: "In place of traffic: the share of requests that are copied, writes too."
                                type: string
                              pause:
                                description: The wait at the end of the step. Without a duration, it is for approval.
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
                                  initialDelaySeconds:
                                    description: How long new pods have traffic unjudged.
                                    type: integer
                                    minimum: 0
                                    maximum: 3600
                                  checks:
                                    maxItems: 10
                                    type: array
                                    items:
                                      type: object
                                      properties:
                                        source:
                                          description: "One that the administrator has named. Default: the controller's Prometheus."
                                          type: string
                                          maxLength: 63
                                          pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                                        query:
                                          description: Gives one number, in the source's language.
                                          type: string
                                          minLength: 1
                                          maxLength: 2048
                                        min:
                                          description: The lowest value that passes.
                                          type: number
                                        max:
                                          description: The highest value that passes.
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
                                              description: The same, for those that failed. Several may be joined by +.
                                              type: string
                                              minLength: 1
                                              maxLength: 2048
                                            good:
                                              description: In place of errors, such as a histogram's bucket. The rest count as errors.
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
                                                  description: A selector of counters.
                                                errors:
                                                  description: The same, for those that failed. Several may be joined by +.
                                                  type: string
                                                  minLength: 1
                                                  maxLength: 2048
                                                good:
                                                  description: In place of errors, such as a histogram's bucket. The rest count as errors.
                                                  type: string
                                                  minLength: 1
                                                  maxLength: 2048
                                              required:
                                                - requests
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
                                        seconds:
                                          description: "For a -slow preset: the bound of one of its buckets."
                                          type: number
                                          minimum: 0.0001
                                          maximum: 3600
                                        pods:
                                          description: Fails if a new pod restarts too often or cannot start. It needs no source.
                                          type: object
                                          properties:
                                            maxRestarts:
                                              description: In one pod, within this release. Default 0.
                                              type: integer
                                              minimum: 0
                                              maximum: 2147483647
                                              format: int32
                                        dryRun:
                                          description: Measured and shown, but never holds or fails a release.
                                          type: boolean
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
                                    description: All of these must pass.
                                required:
                                  - checks
                        trafficRoutings:
                          description: The Services and routes by which traffic is split.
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
                          description: Create no canary Service, for routes that tell the revisions apart by themselves.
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
                            initialDelaySeconds:
                              description: How long new pods have traffic unjudged.
                              type: integer
                              minimum: 0
                              maximum: 3600
                            checks:
                              maxItems: 10
                              type: array
                              items:
                                type: object
                                properties:
                                  source:
                                    description: "One that the administrator has named. Default: the controller's Prometheus."
                                    type: string
                                    maxLength: 63
                                    pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                                  query:
                                    description: Gives one number, in the source's language.
                                    type: string
                                    minLength: 1
                                    maxLength: 2048
                                  min:
                                    description: The lowest value that passes.
                                    type: number
                                  max:
                                    description: The highest value that passes.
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
                                        description: The same, for those that failed. Several may be joined by +.
                                        type: string
                                        minLength: 1
                                        maxLength: 2048
                                      good:
                                        description: In place of errors, such as a histogram's bucket. The rest count as errors.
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
                                            description: A selector of counters.
                                          errors:
                                            description: The same, for those that failed. Several may be joined by +.
                                            type: string
                                            minLength: 1
                                            maxLength: 2048
                                          good:
                                            description: In place of errors, such as a histogram's bucket. The rest count as errors.
                                            type: string
                                            minLength: 1
                                            maxLength: 2048
                                        required:
                                          - requests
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
                                  seconds:
                                    description: "For a -slow preset: the bound of one of its buckets."
                                    type: number
                                    minimum: 0.0001
                                    maximum: 3600
                                  pods:
                                    description: Fails if a new pod restarts too often or cannot start. It needs no source.
                                    type: object
                                    properties:
                                      maxRestarts:
                                        description: In one pod, within this release. Default 0.
                                        type: integer
                                        minimum: 0
                                        maximum: 2147483647
                                        format: int32
                                  dryRun:
                                    description: Measured and shown, but never holds or fails a release.
                                    type: boolean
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
                              description: All of these must pass.
                          required:
                            - checks
                        hooks:
                          description: Requests and Jobs that can hold a release or fail it.
                          maxItems: 20
                          type: array
                          items:
                            type: object
                            properties:
                              name:
                                type: string
                                maxLength: 63
                                pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                                description: Unique in its list.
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
                                  - BeforeTraffic
                                  - DuringStep
                                  - AfterStep
                                  - BeforePromotion
                                  - Cleanup
                                description: The point of a release at which it is called.
                              job:
                                description: "In place of url: each attempt runs one Job, whose result is the answer."
                                type: object
                                properties:
                                  cronJobName:
                                    type: string
                                    maxLength: 253
                                    pattern: ^[a-z0-9]([-.a-z0-9]*[a-z0-9])?$
                                    description: A CronJob labelled sluice.dev/hook-job=true.
                                required:
                                  - cronJobName
                              failureLimit:
                                description: Failed attempts that a release tolerates. One more aborts it.
                                type: integer
                                minimum: 0
                                maximum: 2147483647
                                format: int32
                              metadata:
                                description: Passed on in the payload.
                                type: object
                                additionalProperties:
                                  type: string
                                  maxLength: 4096
                              format:
                                description: Of the payload. Default JSON.
                                type: string
                                enum:
                                  - JSON
                                  - Flagger
                              timeoutSeconds:
                                description: "For one attempt. For a request: default 10, at most 300."
                                type: integer
                                minimum: 1
                                maximum: 86400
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
                          description: Receivers that are told of a release. It never waits for them.
                          maxItems: 5
                          type: array
                          items:
                            type: object
                            properties:
                              name:
                                type: string
                                maxLength: 63
                                pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                                description: Unique in its list.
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
                                maxItems: 6
                                type: array
                                items:
                                  type: string
                                  enum:
                                    - Started
                                    - AwaitingApproval
                                    - Promoted
                                    - Aborted
                                    - Stalled
                                    - Bypassed
                            required:
                              - name
                  description: "How a new revision is released: one of canary and blueGreen."
                objectRef:
                  description: What is released.
                  type: object
                  properties:
                    workloadRef:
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
                      description: The workload, in the same namespace.
                rolloutID:
                  description: Has no effect.
                  type: string
              required:
                - strategy
            status:
              description: The running release, and those before it.
              type: object
              properties:
                observedGeneration:
                  description: The generation of the spec that this describes.
                  type: integer
                  format: int64
                phase:
                  description: Initial, Healthy, Progressing, Degraded, Disabling, Disabled or Terminating.
                  type: string
                message:
                  description: What is happening, and what to do about it.
                  type: string
                currentStepIndex:
                  type: integer
                  minimum: -2147483648
                  maximum: 2147483647
                  description: The step, from 1. A copy for printing.
                  format: int32
                currentStepState:
                  type: string
                  description: The step's state. A copy for printing.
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
                canaryStatus:
                  description: The release, as Kruise Rollouts' clients read it.
                  type: object
                  properties:
                    observedWorkloadGeneration:
                      description: The workload's generation that this describes.
                      type: integer
                      format: int64
                    observedRolloutID:
                      description: The workload's rollout-id label, or else the revision.
                      type: string
                    rolloutHash:
                      description: Of the steps.
                      type: string
                    stableRevision:
                      description: The hash label of the stable pods.
                      type: string
                    podTemplateHash:
                      type: string
                      description: The hash label of the new pods.
                    currentStepIndex:
                      description: The step, from 1.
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
                      description: What an exit is doing; END once it is done.
                    message:
                      description: The same as status.message.
                      type: string
                    lastUpdateTime:
                      description: When the step's state began.
                      type: string
                      format: date-time
                    canaryRevision:
                      type: string
                      description: The revision in release, by the name that commands take.
                    canaryReplicas:
                      type: integer
                      minimum: -2147483648
                      maximum: 2147483647
                      description: Pods of that revision.
                      format: int32
                    canaryReadyReplicas:
                      type: integer
                      minimum: -2147483648
                      maximum: 2147483647
                      description: Those of them that are ready.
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
                  description: The same, for the blue-green strategy.
                  type: object
                  properties:
                    observedWorkloadGeneration:
                      description: The workload's generation that this describes.
                      type: integer
                      format: int64
                    observedRolloutID:
                      description: The workload's rollout-id label, or else the revision.
                      type: string
                    rolloutHash:
                      description: Of the steps.
                      type: string
                    stableRevision:
                      description: The hash label of the stable pods.
                      type: string
                    podTemplateHash:
                      type: string
                      description: The hash label of the new pods.
                    currentStepIndex:
                      description: The step, from 1.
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
                      description: What an exit is doing; END once it is done.
                    message:
                      description: The same as status.message.
                      type: string
                    lastUpdateTime:
                      description: When the step's state began.
                      type: string
                      format: date-time
                    updatedRevision:
                      type: string
                      description: The revision in release, by the name that commands take.
                    updatedReplicas:
                      type: integer
                      minimum: -2147483648
                      maximum: 2147483647
                      description: Pods of that revision.
                      format: int32
                    updatedReadyReplicas:
                      type: integer
                      minimum: -2147483648
                      maximum: 2147483647
                      description: Those of them that are ready.
                      format: int32
                  required:
                    - podTemplateHash
                    - nextStepIndex
                    - currentStepState
                    - finalisingStep
                    - updatedRevision
                    - updatedReplicas
                    - updatedReadyReplicas
                policies:
                  description: The RolloutPolicies in force.
                  type: array
                  items:
                    type: string
                canaryWeight:
                  description: The canary's percentage, read back from the route.
                  type: integer
                  minimum: -2147483648
                  maximum: 2147483647
                  format: int32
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
                      description: The step whose checks these are.
                      format: int32
                    since:
                      description: When that step's traffic was in place and warm. Until it is set, only pods are checked.
                      type: string
                      format: date-time
                    windowEnd:
                      description: Up to when the default source has been read.
                      type: string
                      format: date-time
                    sources:
                      description: The same for the other sources, which have delays of their own.
                      type: array
                      items:
                        type: object
                        properties:
                          name:
                            type: string
                            description: Its name.
                          windowEnd:
                            type: string
                            format: date-time
                            description: Up to when it has been read.
                        required:
                          - name
                          - windowEnd
                    warmPods:
                      description: The most new pods that a warm-up has begun for.
                      type: integer
                      minimum: -2147483648
                      maximum: 2147483647
                      format: int32
                    checks:
                      type: array
                      items:
                        type: object
                        properties:
                          name:
                            type: string
                            description: The check's name.
                          digest:
                            type: string
                            description: Of the definition. An edited check starts again.
                          query:
                            type: string
                            description: As it was last sent.
                          source:
                            description: Unset for the default.
                            type: string
                          ofPods:
                            description: Set for a check of pods, which has no query.
                            type: boolean
                          dryRun:
                            description: If set, the verdict has no effect.
                            type: boolean
                          value:
                            description: For a comparison, the evidence that the canary is worse.
                            type: number
                          threshold:
                            type: object
                            properties:
                              min:
                                description: The lower.
                                type: number
                              max:
                                description: The upper.
                                type: number
                            description: The bounds on the value.
                          verdict:
                            type: string
                            enum:
                              - Pending
                              - Passed
                              - Failed
                              - Skipped
                            description: Failed aborts the release.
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
                            description: What was measured, for people.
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
                                description: All requests.
                              errors:
                                type: number
                                description: Those that failed.
                            required:
                              - requests
                              - errors
                          stable:
                            description: In this step.
                            type: object
                            properties:
                              requests:
                                type: number
                                description: All requests.
                              errors:
                                type: number
                                description: Those that failed.
                            required:
                              - requests
                              - errors
                          logLikelihoods:
                            description: The comparison's state, over the whole release.
                            type: array
                            items:
                              type: number
                          stuckSince:
                            description: Since when a container has been kept from starting by what may pass.
                            type: string
                            format: date-time
                          earlierRestarts:
                            description: What a pod check leaves out, for pods that are older than the release.
                            type: array
                            items:
                              type: object
                              properties:
                                container:
                                  type: string
                                  description: The pod's UID and its name.
                                count:
                                  type: integer
                                  minimum: -2147483648
                                  maximum: 2147483647
                                  description: Its restarts.
                                  format: int32
                              required:
                                - container
                                - count
                        required:
                          - name
                          - digest
                          - query
                          - threshold
                          - verdict
                          - message
                          - passes
                          - failures
                      description: The state of each check.
                  required:
                    - release
                    - step
                    - checks
                dryRuns:
                  description: What the running release's dry-run checks would have done so far.
                  type: array
                  items:
                    type: object
                    properties:
                      check:
                        type: string
                        description: The check's name.
                      step:
                        type: integer
                        minimum: -2147483648
                        maximum: 2147483647
                        description: The step.
                        format: int32
                      wouldHave:
                        type: string
                        enum:
                          - Failed
                          - Held
                        description: What the check would have done to the release.
                      message:
                        type: string
                        description: What was measured.
                    required:
                      - check
                      - step
                      - wouldHave
                      - message
                checkRun:
                  description: The answer to "sluice check", for as long as it is asked for.
                  type: object
                  properties:
                    id:
                      type: string
                      description: The value of the annotation that asked for it.
                    error:
                      description: Why some or all of the queries were not run.
                      type: string
                    queries:
                      type: array
                      items:
                        type: object
                        properties:
                          check:
                            type: string
                            description: The check's name.
                          source:
                            description: Unset for the default.
                            type: string
                          query:
                            type: string
                            description: Filled in for the stable pods.
                          value:
                            description: What it gives.
                            type: number
                          error:
                            description: Why it gives no number.
                            type: string
                          note:
                            description: What else there is to know.
                            type: string
                        required:
                          - check
                          - query
                      description: The results.
                  required:
                    - id
                    - queries
                hooks:
                  description: The latest call of each hook.
                  type: array
                  items:
                    type: object
                    properties:
                      name:
                        type: string
                        description: The hook's name.
                      key:
                        type: string
                        description: The idempotency key of its latest call.
                      state:
                        type: string
                        enum:
                          - Calling
                          - Succeeded
                          - Failed
                          - Abandoned
                        description: How that call stands.
                      since:
                        type: string
                        format: date-time
                        description: When it was first tried.
                      failures:
                        type: integer
                        minimum: -2147483648
                        maximum: 2147483647
                        description: Attempts that have failed.
                        format: int32
                      unsent:
                        description: Those of them that failed before a request was sent, and do not count.
                        type: integer
                        minimum: -2147483648
                        maximum: 2147483647
                        format: int32
                      error:
                        description: Why the last one failed.
                        type: string
                      retryAt:
                        description: When the next one is due.
                        type: string
                        format: date-time
                      release:
                        description: The id of the position that the call is about.
                        type: string
                      step:
                        description: The step that it is about.
                        type: integer
                        minimum: -2147483648
                        maximum: 2147483647
                        format: int32
                      round:
                        description: Which call of a DuringStep hook this is in the release, from 1.
                        type: integer
                        minimum: -2147483648
                        maximum: 2147483647
                        format: int32
                      earlierFailures:
                        description: Failed attempts of the hook's earlier calls in the release.
                        type: integer
                        minimum: -2147483648
                        maximum: 2147483647
                        format: int32
                      job:
                        description: The Job of the latest attempt.
                        type: object
                        properties:
                          name:
                            type: string
                            description: Its name, which is stored before it is created.
                          since:
                            description: When it was first seen.
                            type: string
                            format: date-time
                          uid:
                            description: Set once it has been seen.
                            type: string
                          state:
                            type: string
                            enum:
                              - Active
                              - Failed
                              - Removed
                            description: A Job that has failed stays a while, for its logs.
                        required:
                          - name
                          - state
                      final:
                        description: Whether the call ended while the Rollout was being deleted.
                        type: boolean
                    required:
                      - name
                      - key
                      - state
                      - since
                      - failures
                actors:
                  description: Who has steered the running release, oldest first.
                  type: array
                  items:
                    type: object
                    properties:
                      action:
                        type: string
                        enum:
                          - Approved
                          - Promoted
                          - Aborted
                          - Bypassed
                          - Overridden
                        description: A jump forward counts as Approved.
                      user:
                        type: string
                        description: The name under which the API server authenticated the request.
                      step:
                        description: The step that the release was at.
                        type: integer
                        minimum: -2147483648
                        maximum: 2147483647
                        format: int32
                      at:
                        type: string
                        format: date-time
                        description: When the request was made.
                    required:
                      - action
                      - user
                      - at
                requestedBy:
                  description: Who has just approved or jumped by writing status. Set by admission.
                  type: object
                  properties:
                    value:
                      type: string
                      description: What was asked for.
                    user:
                      type: string
                      description: The name under which the API server authenticated the request.
                    at:
                      type: string
                      format: date-time
                      description: When the request was made.
                  required:
                    - value
                    - user
                    - at
                history:
                  description: The last releases, newest first.
                  type: array
                  items:
                    type: object
                    properties:
                      revision:
                        type: string
                        description: Sluice's hash of the pod template.
                      images:
                        description: The images of the template's containers.
                        type: array
                        items:
                          type: string
                      changeCause:
                        description: The workload's kubernetes.io/change-cause when the release began, cut at 256 characters.
                        type: string
                      replaces:
                        description: The revision that was stable before.
                        type: string
                      outcome:
                        type: string
                        description: Promoted, RolledBack, Aborted, Superseded, HandedBack, Abandoned or Unheld.
                      reason:
                        description: Why the release ended, in a sentence.
                        type: string
                      step:
                        description: The step that was reached. Unset if none began.
                        type: integer
                        minimum: -2147483648
                        maximum: 2147483647
                        format: int32
                      actors:
                        description: Who steered the release, oldest first; the last 20.
                        type: array
                        items:
                          type: object
                          properties:
                            action:
                              type: string
                              enum:
                                - Approved
                                - Promoted
                                - Aborted
                                - Bypassed
                                - Overridden
                              description: A jump forward counts as Approved.
                            user:
                              type: string
                              description: The name under which the API server authenticated the request.
                            step:
                              description: The step that the release was at.
                              type: integer
                              minimum: -2147483648
                              maximum: 2147483647
                              format: int32
                            at:
                              type: string
                              format: date-time
                              description: When the request was made.
                          required:
                            - action
                            - user
                            - at
                      overridden:
                        description: Whether an approver has let it through its policies' windows and freezes.
                        type: boolean
                      abortedWith:
                        description: The member of its group whose abort or revert has aborted it.
                        type: string
                      dryRuns:
                        description: The dry-run checks that would have failed it or held it.
                        type: array
                        items:
                          type: object
                          properties:
                            check:
                              type: string
                              description: The check's name.
                            step:
                              type: integer
                              minimum: -2147483648
                              maximum: 2147483647
                              description: The step.
                              format: int32
                            wouldHave:
                              type: string
                              enum:
                                - Failed
                                - Held
                              description: What the check would have done to the release.
                            message:
                              type: string
                              description: What was measured.
                          required:
                            - check
                            - step
                            - wouldHave
                            - message
                      startedAt:
                        type: string
                        format: date-time
                        description: When the release began.
                      endedAt:
                        type: string
                        format: date-time
                        description: When it ended.
                      members:
                        description: The releases of its group that its abort or revert takes back too.
                        type: array
                        items:
                          type: object
                          properties:
                            name:
                              type: string
                              description: The member's name.
                            release:
                              type: string
                              description: Tells that release from its others.
                          required:
                            - name
                            - release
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
                      description: Tells this release from another of the same revision.
                    revision:
                      type: string
                      description: Sluice's hash of the pod template that is being released.
                    startedAt:
                      type: string
                      format: date-time
                      description: When the release began.
                    images:
                      description: The images of the template's containers.
                      type: array
                      items:
                        type: string
                    changeCause:
                      description: The workload's kubernetes.io/change-cause when the release began, cut at 256 characters.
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
                          description: The workload.
                        style:
                          type: string
                          enum:
                            - canary
                            - partition
                            - blueGreen
                          description: How the new pods are run.
                        trafficRoutings:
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
                          description: The Services and routes.
                        disableGenerateCanaryService:
                          description: Whether the release does without a canary Service.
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
                      description: The hash label of the stable pods.
                      type: string
                    step:
                      type: integer
                      minimum: -2147483648
                      maximum: 2147483647
                      description: The step, from 1.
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
                      description: How far that step has come.
                    stateSince:
                      type: string
                      format: date-time
                      description: When that state began.
                    stepsHash:
                      type: string
                      description: Of the steps as they were last read.
                    steps:
                      description: Those steps as JSON, from which an edit is told.
                      type: string
                    isolated:
                      description: Whether the stable Service is to be kept off the new pods.
                      type: boolean
                    unexposed:
                      description: Whether the first new pods are still to be let into service.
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
                          description: The pods that must be ready before they get this traffic.
                        weight:
                          description: The percentage of requests.
                          type: integer
                          minimum: -2147483648
                          maximum: 2147483647
                          format: int32
                        matches:
                          description: The requests that go to the new revision.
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
                        mirror:
                          description: The percentage of requests that are copied to the new revision.
                          type: integer
                          minimum: -2147483648
                          maximum: 2147483647
                          format: int32
                        stickyId:
                          description: What the cookies of sticky routings say.
                          type: string
                          pattern: ^[a-z0-9-]{1,80}$
                      required:
                        - replicas
                    sharedRoute:
                      description: The TrafficRouting that the release takes part in.
                      type: string
                    overridden:
                      description: Whether an approver has let it through its policies' windows and freezes.
                      type: boolean
                    members:
                      description: The releases of its group that its abort or revert takes back too.
                      type: array
                      items:
                        type: object
                        properties:
                          name:
                            type: string
                            description: The member's name.
                          release:
                            type: string
                            description: Tells that release from its others.
                        required:
                          - name
                          - release
                    passed:
                      description: What it has passed, while it waits for its group.
                      type: string
                      enum:
                        - Step
                        - All
                    abortedWith:
                      description: The member of its group whose abort or revert has aborted it.
                      type: string
                    exit:
                      description: "Why the steps have ended. Restart: what the release before set up is being removed."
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
                      description: The stable template, once the workload is back on it.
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
                          description: Its id.
                        revision:
                          type: string
                          description: Its revision.
                        outcome:
                          type: string
                          description: How it ended.
                      required:
                        - id
                        - revision
                        - outcome
                    abortCause:
                      description: Why Sluice itself aborted the release.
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
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: rolloutpolicies.sluice.dev
spec:
  group: sluice.dev
  scope: Cluster
  names:
    kind: RolloutPolicy
    listKind: RolloutPolicyList
    plural: rolloutpolicies
    singular: rolloutpolicy
  versions:
    - name: v1
      served: true
      storage: true
      additionalPrinterColumns:
        - name: APPROVER_GROUPS
          type: string
          jsonPath: .spec.approvers.groups
        - name: AGE
          type: date
          jsonPath: .metadata.creationTimestamp
      schema:
        openAPIV3Schema:
          type: object
          properties:
            spec:
              type: object
              properties:
                namespaceSelector:
                  description: "The namespaces that it applies in. Default: all."
                  type: object
                  properties:
                    matchLabels:
                      description: Labels that must all be there.
                      type: object
                      additionalProperties:
                        type: string
                    matchExpressions:
                      description: Conditions that must all hold.
                      maxItems: 20
                      type: array
                      items:
                        type: object
                        properties:
                          key:
                            type: string
                            description: The label's key.
                          operator:
                            type: string
                            enum:
                              - In
                              - NotIn
                              - Exists
                              - DoesNotExist
                            description: How it is compared.
                          values:
                            description: For In and NotIn.
                            maxItems: 1000
                            type: array
                            items:
                              type: string
                        required:
                          - key
                          - operator
                rolloutSelector:
                  description: "The Rollouts that it applies to, by their labels. Default: all."
                  type: object
                  properties:
                    matchLabels:
                      description: Labels that must all be there.
                      type: object
                      additionalProperties:
                        type: string
                    matchExpressions:
                      description: Conditions that must all hold.
                      maxItems: 20
                      type: array
                      items:
                        type: object
                        properties:
                          key:
                            type: string
                            description: The label's key.
                          operator:
                            type: string
                            enum:
                              - In
                              - NotIn
                              - Exists
                              - DoesNotExist
                            description: How it is compared.
                          values:
                            description: For In and NotIn.
                            maxItems: 1000
                            type: array
                            items:
                              type: string
                        required:
                          - key
                          - operator
                defaults:
                  description: For the fields of its strategy that a Rollout leaves out.
                  type: object
                  properties:
                    steps:
                      description: What each step gives the new revision, in order.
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
                          mirror:
                            description: "In place of traffic: the share of requests that are copied, writes too."
                            type: string
                          pause:
                            description: The wait at the end of the step. Without a duration, it is for approval.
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
                              initialDelaySeconds:
                                description: How long new pods have traffic unjudged.
                                type: integer
                                minimum: 0
                                maximum: 3600
                              checks:
                                maxItems: 10
                                type: array
                                items:
                                  type: object
                                  properties:
                                    source:
                                      description: "One that the administrator has named. Default: the controller's Prometheus."
                                      type: string
                                      maxLength: 63
                                      pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                                    query:
                                      description: Gives one number, in the source's language.
                                      type: string
                                      minLength: 1
                                      maxLength: 2048
                                    min:
                                      description: The lowest value that passes.
                                      type: number
                                    max:
                                      description: The highest value that passes.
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
                                          description: The same, for those that failed. Several may be joined by +.
                                          type: string
                                          minLength: 1
                                          maxLength: 2048
                                        good:
                                          description: In place of errors, such as a histogram's bucket. The rest count as errors.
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
                                              description: A selector of counters.
                                            errors:
                                              description: The same, for those that failed. Several may be joined by +.
                                              type: string
                                              minLength: 1
                                              maxLength: 2048
                                            good:
                                              description: In place of errors, such as a histogram's bucket. The rest count as errors.
                                              type: string
                                              minLength: 1
                                              maxLength: 2048
                                          required:
                                            - requests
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
                                    seconds:
                                      description: "For a -slow preset: the bound of one of its buckets."
                                      type: number
                                      minimum: 0.0001
                                      maximum: 3600
                                    pods:
                                      description: Fails if a new pod restarts too often or cannot start. It needs no source.
                                      type: object
                                      properties:
                                        maxRestarts:
                                          description: In one pod, within this release. Default 0.
                                          type: integer
                                          minimum: 0
                                          maximum: 2147483647
                                          format: int32
                                    dryRun:
                                      description: Measured and shown, but never holds or fails a release.
                                      type: boolean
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
                                description: All of these must pass.
                            required:
                              - checks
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
                        initialDelaySeconds:
                          description: How long new pods have traffic unjudged.
                          type: integer
                          minimum: 0
                          maximum: 3600
                        checks:
                          maxItems: 10
                          type: array
                          items:
                            type: object
                            properties:
                              source:
                                description: "One that the administrator has named. Default: the controller's Prometheus."
                                type: string
                                maxLength: 63
                                pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                              query:
                                description: Gives one number, in the source's language.
                                type: string
                                minLength: 1
                                maxLength: 2048
                              min:
                                description: The lowest value that passes.
                                type: number
                              max:
                                description: The highest value that passes.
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
                                    description: The same, for those that failed. Several may be joined by +.
                                    type: string
                                    minLength: 1
                                    maxLength: 2048
                                  good:
                                    description: In place of errors, such as a histogram's bucket. The rest count as errors.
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
                                        description: A selector of counters.
                                      errors:
                                        description: The same, for those that failed. Several may be joined by +.
                                        type: string
                                        minLength: 1
                                        maxLength: 2048
                                      good:
                                        description: In place of errors, such as a histogram's bucket. The rest count as errors.
                                        type: string
                                        minLength: 1
                                        maxLength: 2048
                                    required:
                                      - requests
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
                              seconds:
                                description: "For a -slow preset: the bound of one of its buckets."
                                type: number
                                minimum: 0.0001
                                maximum: 3600
                              pods:
                                description: Fails if a new pod restarts too often or cannot start. It needs no source.
                                type: object
                                properties:
                                  maxRestarts:
                                    description: In one pod, within this release. Default 0.
                                    type: integer
                                    minimum: 0
                                    maximum: 2147483647
                                    format: int32
                              dryRun:
                                description: Measured and shown, but never holds or fails a release.
                                type: boolean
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
                          description: All of these must pass.
                      required:
                        - checks
                    notifications:
                      description: Receivers that are told of a release. It never waits for them.
                      maxItems: 5
                      type: array
                      items:
                        type: object
                        properties:
                          name:
                            type: string
                            maxLength: 63
                            pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                            description: Unique in its list.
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
                            maxItems: 6
                            type: array
                            items:
                              type: string
                              enum:
                                - Started
                                - AwaitingApproval
                                - Promoted
                                - Aborted
                                - Stalled
                                - Bypassed
                        required:
                          - name
                    rollbackWindow:
                      description: A return to one of this many stable revisions skips the steps.
                      type: integer
                      minimum: -2147483648
                      maximum: 2147483647
                      format: int32
                    abortOnDeadline:
                      description: Abort the release at the progress deadline.
                      type: boolean
                required:
                  description: What every release must pass, whatever its Rollout says.
                  type: object
                  properties:
                    checks:
                      description: Run at every step, beside the Rollout's own.
                      maxItems: 10
                      type: array
                      items:
                        type: object
                        properties:
                          source:
                            description: "One that the administrator has named. Default: the controller's Prometheus."
                            type: string
                            maxLength: 63
                            pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                          query:
                            description: Gives one number, in the source's language.
                            type: string
                            minLength: 1
                            maxLength: 2048
                          min:
                            description: The lowest value that passes.
                            type: number
                          max:
                            description: The highest value that passes.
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
                                description: The same, for those that failed. Several may be joined by +.
                                type: string
                                minLength: 1
                                maxLength: 2048
                              good:
                                description: In place of errors, such as a histogram's bucket. The rest count as errors.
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
                                    description: A selector of counters.
                                  errors:
                                    description: The same, for those that failed. Several may be joined by +.
                                    type: string
                                    minLength: 1
                                    maxLength: 2048
                                  good:
                                    description: In place of errors, such as a histogram's bucket. The rest count as errors.
                                    type: string
                                    minLength: 1
                                    maxLength: 2048
                                required:
                                  - requests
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
                          seconds:
                            description: "For a -slow preset: the bound of one of its buckets."
                            type: number
                            minimum: 0.0001
                            maximum: 3600
                          pods:
                            description: Fails if a new pod restarts too often or cannot start. It needs no source.
                            type: object
                            properties:
                              maxRestarts:
                                description: In one pod, within this release. Default 0.
                                type: integer
                                minimum: 0
                                maximum: 2147483647
                                format: int32
                          dryRun:
                            description: Measured and shown, but never holds or fails a release.
                            type: boolean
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
                    hooks:
                      description: Called after the Rollout's own.
                      maxItems: 20
                      type: array
                      items:
                        type: object
                        properties:
                          name:
                            type: string
                            maxLength: 63
                            pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                            description: Unique in its list.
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
                              - BeforeTraffic
                              - DuringStep
                              - AfterStep
                              - BeforePromotion
                              - Cleanup
                            description: The point of a release at which it is called.
                          job:
                            description: "In place of url: each attempt runs one Job, whose result is the answer."
                            type: object
                            properties:
                              cronJobName:
                                type: string
                                maxLength: 253
                                pattern: ^[a-z0-9]([-.a-z0-9]*[a-z0-9])?$
                                description: A CronJob labelled sluice.dev/hook-job=true.
                            required:
                              - cronJobName
                          failureLimit:
                            description: Failed attempts that a release tolerates. One more aborts it.
                            type: integer
                            minimum: 0
                            maximum: 2147483647
                            format: int32
                          metadata:
                            description: Passed on in the payload.
                            type: object
                            additionalProperties:
                              type: string
                              maxLength: 4096
                          format:
                            description: Of the payload. Default JSON.
                            type: string
                            enum:
                              - JSON
                              - Flagger
                          timeoutSeconds:
                            description: "For one attempt. For a request: default 10, at most 300."
                            type: integer
                            minimum: 1
                            maximum: 86400
                          deadlineSeconds:
                            description: When a Cleanup hook is given up. Default 300.
                            type: integer
                            minimum: 1
                            maximum: 2147483647
                            format: int32
                        required:
                          - name
                          - when
                approvers:
                  description: The only ones who may let a held revision past a pause or a check.
                  type: object
                  properties:
                    groups:
                      description: Groups, as the API server authenticates them.
                      maxItems: 50
                      type: array
                      items:
                        type: string
                        minLength: 1
                        maxLength: 256
                    users:
                      description: Users. A ServiceAccount is system:serviceaccount:NAMESPACE:NAME.
                      maxItems: 50
                      type: array
                      items:
                        type: string
                        minLength: 1
                        maxLength: 256
                windows:
                  description: Releases advance only within one of these.
                  maxItems: 20
                  type: array
                  items:
                    type: object
                    properties:
                      days:
                        description: "On which it opens. Default: all."
                        minItems: 1
                        maxItems: 7
                        type: array
                        items:
                          type: string
                          enum:
                            - Mon
                            - Tue
                            - Wed
                            - Thu
                            - Fri
                            - Sat
                            - Sun
                      from:
                        type: string
                        maxLength: 20
                        description: When it opens, such as "09:00".
                      to:
                        type: string
                        maxLength: 20
                        description: When it closes, up to "24:00". A time before "from" is on the next day.
                      timeZone:
                        description: An IANA name, such as Europe/Berlin. Default UTC.
                        type: string
                        maxLength: 100
                    required:
                      - from
                      - to
                freezes:
                  description: No release advances during one of these.
                  maxItems: 100
                  type: array
                  items:
                    type: object
                    properties:
                      from:
                        type: string
                        format: date-time
                        description: When it begins, such as 2027-11-25T00:00:00Z.
                      to:
                        type: string
                        format: date-time
                        description: When it ends.
                      reason:
                        description: Shown in status.
                        type: string
                        maxLength: 256
                    required:
                      - from
                      - to
              description: Which Rollouts it selects, and what it gives and asks of them.
          required:
            - spec
          description: Defaults and limits that an administrator sets for many Rollouts.
