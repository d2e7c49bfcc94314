# For each kind: an object, the status of a healthy and of a failing copy, and what the hub must say.
# edge-1 is always healthy. Under `hub`, conditions are listed by type, text has to start as given,
# and null means absent. `verdict` is that of the failing copy, where it is not Failing.
- object:
    apiVersion: apps/v1
    kind: Deployment
    spec: &replicated
      replicas: 2
      selector: &selector {matchLabels: {app: shop}}
      template: &template
        metadata: {labels: {app: shop}}
        spec: {containers: &containers [{name: app, image: "shop:1"}]}
  healthy:
    {observedGeneration: 1, replicas: 2, updatedReplicas: 2, readyReplicas: 2, availableReplicas: 2, conditions: [
      {type: Available, status: "True", reason: MinimumReplicasAvailable, lastUpdateTime: "2026-01-01T00:00:00Z"},
      {type: Progressing, status: "True", reason: NewReplicaSetAvailable}]}
  failing:
    {observedGeneration: 1, replicas: 2, updatedReplicas: 2, unavailableReplicas: 2, collisionCount: 1, conditions: [
      {type: Available, status: "False", reason: MinimumReplicasUnavailable, message: none is up},
      {type: Progressing, status: "False", reason: ProgressDeadlineExceeded, message: timed out}]}
  hub:
    healthy:
      {observedGeneration: 1, replicas: 2, availableReplicas: 2, conditions: {
        Available: "True MinimumReplicasAvailable: 2/2 clusters", Progressing: "True NewReplicaSetAvailable: 2/2 clusters"}}
    failing:
      {replicas: 2, availableReplicas: null, unavailableReplicas: 2, conditions: {
        Available: "False MinimumReplicasUnavailable: 1/2 clusters; edge-2: none is up"}}
    unstarted:
      {observedGeneration: null, readyReplicas: null, conditions: {
        Available: "Unknown Pending: 1/2 clusters; edge-2: has no status yet"}}
    silent: {readyReplicas: null, availableReplicas: null, conditions: {Available: &silent "Unknown ClusterUnreachable: 1/2 clusters; edge-2"}}

- object: {apiVersion: apps/v1, kind: ReplicaSet, spec: *replicated}
  healthy: {observedGeneration: 1, replicas: 2, fullyLabeledReplicas: 2, readyReplicas: 2, availableReplicas: 2}
  failing:
    {observedGeneration: 1, replicas: 1, conditions: [{type: ReplicaFailure, status: "True", reason: FailedCreate, message: over quota}]}
  hub:
    healthy: {observedGeneration: 1, replicas: 2, availableReplicas: 2, conditions: null}
    failing:
      {replicas: 1, readyReplicas: null, conditions: {ReplicaFailure: "True FailedCreate: 1/2 clusters; edge-2: over quota"}}
    unstarted: {replicas: 0, conditions: {Ready: &unstarted "Unknown Pending: 1/2 clusters; edge-2: has no status yet"}}
    silent: {replicas: 0, readyReplicas: null, conditions: {Ready: *silent}}

- object: {apiVersion: apps/v1, kind: StatefulSet, spec: *replicated}
  healthy:
    {observedGeneration: 1, replicas: 2, readyReplicas: 2, availableReplicas: 2, currentReplicas: 2, updatedReplicas: 2,
     currentRevision: a, updateRevision: a, collisionCount: 0}
  failing:
    {observedGeneration: 1, replicas: 2, readyReplicas: 1, availableReplicas: 1, currentReplicas: 1, updatedReplicas: 1,
     currentRevision: old, updateRevision: a}
  # Its status cannot tell a failure from a slow rollout.
  verdict: Unknown
  hub:
    healthy: {observedGeneration: 1, readyReplicas: 2, currentRevision: a, conditions: null}
    failing:
      {readyReplicas: 1, currentRevision: old, conditions: {
        Ready: "Unknown ReplicasNotReady: 1/2 clusters; edge-2: 1 of 2 replicas are ready"}}
    unstarted: {readyReplicas: null, conditions: {Ready: *unstarted}}
    silent: {replicas: 0, readyReplicas: null, conditions: {Ready: *silent}}

- object: {apiVersion: apps/v1, kind: DaemonSet, spec: {selector: *selector, template: *template}}
  healthy:
    {observedGeneration: 1, desiredNumberScheduled: 3, currentNumberScheduled: 3, updatedNumberScheduled: 3,
     numberReady: 3, numberAvailable: 3}
  failing:
    {observedGeneration: 1, desiredNumberScheduled: 2, currentNumberScheduled: 2, updatedNumberScheduled: 2, numberUnavailable: 2}
  verdict: Unknown
  hub:
    healthy: {observedGeneration: 1, desiredNumberScheduled: 6, numberAvailable: 6, conditions: null}
    failing:
      {desiredNumberScheduled: 5, numberReady: 3, numberUnavailable: 2, conditions: {
        Ready: "Unknown PodsUnavailable: 1/2 clusters; edge-2: 0 of 2 pods are available"}}
    unstarted: {desiredNumberScheduled: 4, numberReady: 3, conditions: {Ready: *unstarted}}
    silent: {desiredNumberScheduled: 6, numberReady: 3, conditions: {Ready: *silent}}

- object:
    apiVersion: batch/v1
    kind: Job
    spec: &job {template: {spec: {restartPolicy: Never, containers: *containers}}}
  healthy:
    {startTime: "2026-01-01T00:00:00Z", completionTime: "2026-01-01T00:05:00Z", succeeded: 1, ready: 0, terminating: 0,
     uncountedTerminatedPods: {}, conditions: [
      {type: SuccessCriteriaMet, status: "True", reason: CompletionsReached},
      {type: Complete, status: "True", reason: CompletionsReached}]}
  failing:
    {startTime: "2026-01-01T00:01:00Z", failed: 7, conditions: [
      {type: FailureTarget, status: "True", reason: BackoffLimitExceeded, message: gave up},
      {type: Failed, status: "True", reason: BackoffLimitExceeded, message: gave up}]}
  hub:
    healthy:
      {succeeded: 2, completionTime: "2026-01-01T00:05:00Z", conditions: {Complete: "True CompletionsReached: 2/2 clusters", Ready: null}}
    failing:
      {succeeded: 1, failed: 7, startTime: "2026-01-01T00:00:00Z", completionTime: null, conditions: {
        Complete: null, Failed: "True BackoffLimitExceeded: 1/2 clusters; edge-2: gave up"}}
    unstarted: {succeeded: 1, completionTime: null, conditions: {Complete: null, Ready: *unstarted}}
    # The server lets no Job take its end back.
    silent: {succeeded: 2, conditions: {Complete: "True CompletionsReached: 2/2 clusters", Ready: *silent}}

# A run counts only if it is later than the spec, which the test writes now.
- object: {apiVersion: batch/v1, kind: CronJob, spec: {schedule: "0 * * * *", jobTemplate: {spec: *job}}}
  healthy: {lastScheduleTime: "2100-01-01T02:00:00Z", lastSuccessfulTime: "2100-01-01T02:01:00Z"}
  failing: {lastScheduleTime: "2100-01-01T02:00:00Z", lastSuccessfulTime: "2100-01-01T01:01:00Z"}
  healthyWhenNew: true
  hub:
    healthy: {lastScheduleTime: "2100-01-01T02:00:00Z", lastSuccessfulTime: "2100-01-01T02:01:00Z"}
    failing: {lastScheduleTime: "2100-01-01T02:00:00Z", lastSuccessfulTime: "2100-01-01T01:01:00Z"}
    unstarted: {lastScheduleTime: "2100-01-01T02:00:00Z"}
    silent: {lastScheduleTime: "2100-01-01T02:00:00Z", lastSuccessfulTime: null}

- object: {apiVersion: v1, kind: Pod, spec: {containers: *containers}}
  healthy:
    phase: Running
    podIP: 10.0.0.7
    observedGeneration: 1
    conditions: [{type: Ready, status: "True"}, {type: PodScheduled, status: "True"}]
    containerStatuses:
      - {name: app, image: "shop:1", imageID: a, ready: true, restartCount: 1, state: {running: {startedAt: "2026-01-01T00:00:00Z"}}}
  failing:
    phase: Running
    startTime: "2026-01-01T00:00:00Z"
    observedGeneration: 1
    conditions: [{type: Ready, status: "False", reason: ContainersNotReady}, {type: PodScheduled, status: "True"}]
    containerStatuses:
      - {name: app, image: "shop:1", imageID: b, ready: false, restartCount: 5, state: {waiting: {reason: CrashLoopBackOff}}}
  hub:
    healthy:
      {phase: Running, podIP: null, qosClass: BestEffort, containerStatuses: [{ready: true, restartCount: 2}],
       conditions: {Ready: "True Unspecified: 2/2 clusters"}}
    failing:
      {containerStatuses: [{ready: false, restartCount: 6, state: {waiting: {reason: CrashLoopBackOff}}}],
       conditions: {Ready: "False CrashLoopBackOff: 1/2 clusters; edge-2"}}
    unstarted: {phase: Pending, conditions: {Ready: "Unknown Pending: 1/2 clusters; edge-2"}}
    silent: {phase: Pending, containerStatuses: [{ready: false}], conditions: {Ready: *silent}}

- object: {apiVersion: v1, kind: Service, spec: {type: LoadBalancer, ports: [{port: 80}]}}
  healthy: {loadBalancer: {ingress: [{ip: 192.0.2.9}]}}
  failing: &portError {loadBalancer: {ingress: [{ip: 192.0.2.2, ports: [{port: 80, protocol: TCP, error: example.com/Taken}]}]}}
  hub:
    healthy: {loadBalancer: &one {ingress: [{ip: 192.0.2.9}]}, conditions: null}
    failing:
      loadBalancer: &both {ingress: [{ip: 192.0.2.2, ports: [{error: example.com/Taken}]}, {ip: 192.0.2.9}]}
      conditions: {Ready: "False PortError: 1/2 clusters; edge-2: a port has the error example.com/Taken"}
    unstarted: {loadBalancer: *one, conditions: {Ready: "Unknown NoAddress: 1/2 clusters; edge-2: has no address"}}
    silent: {loadBalancer: *one, conditions: {Ready: *silent}}

- object: {apiVersion: networking.k8s.io/v1, kind: Ingress, spec: {defaultBackend: {service: {name: shop, port: {number: 80}}}}}
  healthy: {loadBalancer: *one}
  failing: *portError
  hub:
    healthy: {loadBalancer: *one}
    failing: {loadBalancer: *both}
    unstarted: {loadBalancer: *one}
    silent: {loadBalancer: *one}

- object: {apiVersion: v1, kind: PersistentVolumeClaim, spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}}
  healthy: {phase: Bound, accessModes: [ReadWriteOnce], capacity: {storage: 1Gi}}
  failing: {phase: Lost}
  hub:
    healthy: {phase: Bound, capacity: {storage: 1Gi}, conditions: null}
    failing: {phase: Lost, conditions: {Ready: "False ClaimLost: 1/2 clusters; edge-2: has lost its volume"}}
    unstarted: {phase: Pending, conditions: {Ready: "Unknown NotBound: 1/2 clusters; edge-2: is not bound yet"}}
    silent: {phase: Pending, conditions: {Ready: *silent}}

- object: {apiVersion: v1, kind: PersistentVolume, spec: {accessModes: [ReadWriteOnce], capacity: {storage: 1Gi}, hostPath: {path: /data}}}
  healthy: {phase: Bound}
  failing: {phase: Failed, reason: VolumeFailedDelete, message: disk is gone}
  hub:
    healthy: {phase: Bound, message: null}
    failing: {phase: Failed, reason: VolumeFailedDelete, message: "1/2 clusters; edge-2: has failed: disk is gone"}
    unstarted: {phase: Pending, message: "1/2 clusters; edge-2: is Pending"}
    silent: {phase: Pending, message: "1/2 clusters; edge-2"}

- object: {apiVersion: policy/v1, kind: PodDisruptionBudget, spec: {minAvailable: 1, selector: *selector}}
  healthy:
    {observedGeneration: 1, expectedPods: 2, currentHealthy: 2, desiredHealthy: 1, disruptionsAllowed: 1, conditions: [
      {type: DisruptionAllowed, status: "True", reason: SufficientPods, lastTransitionTime: "2026-01-01T00:00:00Z"}]}
  failing:
    {observedGeneration: 1, expectedPods: 2, desiredHealthy: 1, conditions: [
      {type: DisruptionAllowed, status: "False", reason: InsufficientPods, lastTransitionTime: "2026-01-01T00:00:00Z"}]}
  hub:
    healthy: {observedGeneration: 1, currentHealthy: 4, desiredHealthy: 2, disruptionsAllowed: 2, conditions: {Ready: null}}
    failing: {currentHealthy: 2, conditions: {DisruptionAllowed: "False InsufficientPods: 1/2 clusters; edge-2"}}
    unstarted: {currentHealthy: 2, conditions: {Ready: *unstarted}}
    silent: {currentHealthy: 2, expectedPods: 4, conditions: {Ready: *silent}}

- object:
    apiVersion: autoscaling/v2
    kind: HorizontalPodAutoscaler
    spec: {maxReplicas: 9, scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: shop}}
  healthy:
    currentReplicas: 2
    desiredReplicas: 3
    currentMetrics: [{type: Resource, resource: {name: cpu, current: {averageUtilization: 90, averageValue: 450m}}}]
    conditions: [{type: AbleToScale, status: "True", reason: SucceededRescale}, {type: ScalingActive, status: "True", reason: ValidMetricFound}]
  failing:
    currentReplicas: 2
    conditions:
      - {type: AbleToScale, status: "True", reason: SucceededGetScale}
      - {type: ScalingActive, status: "False", reason: FailedGetResourceMetric, message: no metrics}
  hub:
    healthy: {currentReplicas: 4, desiredReplicas: 6, conditions: {ScalingActive: "True ValidMetricFound: 2/2 clusters"}}
    failing: {desiredReplicas: 3, conditions: {ScalingActive: "False FailedGetResourceMetric: 1/2 clusters; edge-2: no metrics"}}
    unstarted: {currentReplicas: 2, conditions: {AbleToScale: *unstarted}}
    silent: {currentReplicas: 2, conditions: {AbleToScale: *silent}}
