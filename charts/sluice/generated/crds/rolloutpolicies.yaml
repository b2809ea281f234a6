# Generated from src/core/api by "npm run generate".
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
