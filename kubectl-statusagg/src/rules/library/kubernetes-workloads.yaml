# Kubernetes' workloads.
# What the API server asks beyond their schemas is in status/merge/validation.rs.
rules:
- target: {group: apps, kind: Deployment}
  singleWriter: true
  replicas: spec.replicas
  specDefaults: {spec.replicas: 1}
  conditions: {Available: required, Progressing: optional, ReplicaFailure: fault}
  health:
    - when: conditions.?Progressing.reason.orValue('') == 'ProgressDeadlineExceeded'
      verdict: Failing
      reason: ProgressDeadlineExceeded
      message: "{conditions.Progressing.message}"
    - &replicaFailure
      when: conditions.?ReplicaFailure.status.orValue('') == 'True'
      verdict: Failing
      reason: ReplicaFailure
      message: "{conditions.ReplicaFailure.message}"
    # A first rollout starts out unavailable.
    - when: >-
        conditions.?Available.status.orValue('') == 'False' &&
        conditions.?Progressing.reason.orValue('') in ['NewReplicaSetCreated', 'FoundNewReplicaSet', 'ReplicaSetUpdated']
      verdict: Unknown
      reason: RollingOut
      message: &available "{status.availableReplicas} of {spec.replicas} replicas are available"
    - when: conditions.?Available.status.orValue('') == 'False'
      verdict: Failing
      grace: ready
      reason: MinimumReplicasUnavailable
      message: *available
    - when: status.?updatedReplicas.orValue(0) < spec.?replicas.orValue(1)
      verdict: Unknown
      reason: RollingOut
      message: &updated "{status.updatedReplicas} of {spec.replicas} replicas are updated"
    - when: status.?replicas.orValue(0) > status.?updatedReplicas.orValue(0)
      verdict: Unknown
      reason: RollingOut
      message: old replicas are still running
    - &surplus
      when: status.?replicas.orValue(0) > spec.?replicas.orValue(1)
      verdict: Unknown
      reason: ScalingDown
      message: "has {status.replicas} replicas, and should have {spec.replicas}"
    - &unavailable
      when: status.?availableReplicas.orValue(0) < spec.?replicas.orValue(1)
      verdict: Unknown
      reason: ReplicasUnavailable
      message: *available
    - &notReady
      when: status.?readyReplicas.orValue(0) < spec.?replicas.orValue(1)
      verdict: Unknown
      reason: ReplicasNotReady
      message: "{status.readyReplicas} of {spec.replicas} replicas are ready"
    - when: conditions.?Progressing.reason.orValue('') in ['NewReplicaSetCreated', 'FoundNewReplicaSet', 'ReplicaSetUpdated']
      verdict: Unknown
      reason: RollingOut
      message: has not finished its rollout
    # Karmada's bindings carry the counters and no conditions.
    - when: size(conditions) == 0
      verdict: Healthy
  fields:
    <<: &counters
      status.replicas: replicas
      status.readyReplicas: replicas
      status.availableReplicas: replicas
    status.updatedReplicas: replicas
    status.unavailableReplicas: replicas
    # Behind a feature gate, so a hub may publish it and not store it.
    status.terminatingReplicas: drop
    # It names the member's ReplicaSets, and may never fall.
    status.collisionCount: keep

- target: {group: apps, kind: ReplicaSet}
  singleWriter: true
  replicas: spec.replicas
  specDefaults: {spec.replicas: 1}
  conditions: {ReplicaFailure: fault}
  health:
    - *replicaFailure
    - *surplus
    - *unavailable
    - *notReady
    # Karmada's bindings do not carry this counter, and their copies have no uid.
    - when: >-
        (has(status.fullyLabeledReplicas) || has(metadata.uid)) &&
        status.?fullyLabeledReplicas.orValue(0) < spec.?replicas.orValue(1)
      verdict: Unknown
      reason: ReplicasNotLabeled
      message: "{status.fullyLabeledReplicas} of {spec.replicas} replicas have the template's labels"
  fields:
    <<: *counters
    status.fullyLabeledReplicas: replicas
    status.terminatingReplicas: drop

- target: {group: apps, kind: StatefulSet}
  singleWriter: true
  replicas: spec.replicas
  specDefaults: {spec.replicas: 1}
  ignoreSpec: ["spec.volumeClaimTemplates[].status"]
  health:
    - *notReady
    - *surplus
    - when: >-
        status.?updatedReplicas.orValue(0) <
        spec.?replicas.orValue(1) - spec.?updateStrategy.?rollingUpdate.?partition.orValue(0)
      verdict: Unknown
      reason: RollingOut
      message: *updated
    # With OnDelete or a partition, the current revision never catches up.
    - when: >-
        spec.?updateStrategy.?type.orValue('') != 'OnDelete' &&
        spec.?updateStrategy.?rollingUpdate.?partition.orValue(0) == 0 &&
        has(status.currentRevision) && has(status.updateRevision) &&
        status.currentRevision != status.updateRevision
      verdict: Unknown
      reason: RollingOut
      message: "is at revision {status.currentRevision}, and not yet at {status.updateRevision}"
    - when: >-
        spec.?minReadySeconds.orValue(0) > 0 &&
        status.?availableReplicas.orValue(0) < spec.?replicas.orValue(1)
      verdict: Unknown
      reason: ReplicasUnavailable
      message: *available
  fields:
    <<: *counters
    status.currentReplicas: replicas
    status.updatedReplicas: replicas
    status.currentRevision: leastHealthy
    status.updateRevision: leastHealthy
    status.collisionCount: keep

- target: {group: apps, kind: DaemonSet}
  singleWriter: true
  health:
    - when: status.?updatedNumberScheduled.orValue(0) < status.?desiredNumberScheduled.orValue(0)
      verdict: Unknown
      reason: RollingOut
      message: "{status.updatedNumberScheduled} of {status.desiredNumberScheduled} pods are updated"
    - when: status.?numberAvailable.orValue(0) < status.?desiredNumberScheduled.orValue(0)
      verdict: Unknown
      reason: PodsUnavailable
      message: "{status.numberAvailable} of {status.desiredNumberScheduled} pods are available"
    - when: >-
        [status.?numberReady, status.?currentNumberScheduled].exists(count,
        count.hasValue() && count.value() < status.?desiredNumberScheduled.orValue(0))
      verdict: Unknown
      reason: PodsUnavailable
      message: "of {status.desiredNumberScheduled} pods, {status.currentNumberScheduled} are scheduled and {status.numberReady} are ready"
  fields:
    status.desiredNumberScheduled: desired
    status.currentNumberScheduled: sum
    status.updatedNumberScheduled: sum
    status.numberReady: sum
    status.numberAvailable: sum
    status.numberUnavailable: sum
    status.numberMisscheduled: sum
    status.collisionCount: keep

- target: {group: batch, kind: Job}
  singleWriter: true
  ignoreSpec:
    # Made from each cluster's own uid.
    - spec.selector
    - spec.manualSelector
    - spec.template.metadata.labels.controller-uid
    - spec.template.metadata.labels.job-name
    - spec.template.metadata.labels["batch.kubernetes.io/controller-uid"]
    - spec.template.metadata.labels["batch.kubernetes.io/job-name"]
    # Set on the hub alone, it keeps the hub's Job controller away.
    - spec.managedBy
  conditions: {Complete: goal, SuccessCriteriaMet: goal, Failed: fault, FailureTarget: fault, Suspended: notice}
  health:
    - when: conditions.?Failed.status.orValue('') == 'True'
      verdict: Failing
      reason: JobFailed
      message: "{conditions.Failed.reason}: {conditions.Failed.message}"
    - when: conditions.?FailureTarget.status.orValue('') == 'True'
      verdict: Failing
      reason: JobFailed
      message: "{conditions.FailureTarget.reason}: {conditions.FailureTarget.message}"
    - when: conditions.?Complete.status.orValue('') == 'True'
      verdict: Healthy
    - when: spec.?suspend.orValue(false)
      verdict: Unknown
      reason: Suspended
      message: is suspended
    - verdict: Unknown
      reason: Running
      message: has not finished
  fields:
    status.active: sum
    status.ready: sum
    status.terminating: sum
    status.succeeded: sum
    status.failed: sum
    status.startTime: min
    status.completionTime: max
    # Indexes and pod uids mean nothing outside their cluster.
    status.completedIndexes: drop
    status.failedIndexes: drop
    status.uncountedTerminatedPods: drop

- target: {group: batch, kind: CronJob}
  singleWriter: true
  health:
    - when: >-
        !spec.?suspend.orValue(false) && size(status.?active.orValue([])) == 0 &&
        status.?lastSuccessfulTime.orValue('') < status.?lastScheduleTime.orValue('')
      asOf: status.lastScheduleTime
      verdict: Failing
      reason: LastRunFailed
      message: "the run of {status.lastScheduleTime} did not succeed"
    - when: size(status.?active.orValue([])) > 0 && !has(status.lastSuccessfulTime)
      verdict: Unknown
      reason: Running
      message: has a run under way, and has never succeeded
    - verdict: Healthy
  fields:
    status.active: union
    status.lastScheduleTime: max
    status.lastSuccessfulTime: leastHealthy

- target: {kind: Pod}
  singleWriter: true
  # Admission adds to a pod's spec, and nothing can be taken out of one later.
  allowExtraSpec: true
  ignoreSpec:
    - spec.nodeName
    - spec.priority
    - spec.imagePullSecrets
    - spec.ephemeralContainers
    - spec.schedulingGates
  ignoreItems:
    spec.volumes: &token {name: kube-api-access-*}
    spec.containers[].volumeMounts: *token
    spec.initContainers[].volumeMounts: *token
    spec.tolerations: {key: node.kubernetes.io/*}
  conditions:
    Ready: required
    ContainersReady: optional
    Initialized: optional
    PodReadyToStartContainers: optional
    PodScheduled: optional
    DisruptionTarget: notice
    PodResizePending: progress
    PodResizeInProgress: progress
  health:
    - when: status.?phase.orValue('') == 'Succeeded'
      verdict: Healthy
    - when: status.?phase.orValue('') == 'Failed'
      verdict: Failing
      reason: PodFailed
      message: "has failed: {status.message}"
    # Before 1.33, a resize is in `status.resize`.
    - when: conditions.?PodResizePending.reason.orValue(status.?resize.orValue('')) == 'Infeasible'
      verdict: Failing
      reason: ResizeInfeasible
      message: "cannot be resized: {conditions.PodResizePending.message}"
    - when: >-
        status.?resize.orValue('') != '' ||
        conditions.?PodResizePending.status.orValue('') == 'True' ||
        conditions.?PodResizeInProgress.status.orValue('') == 'True'
      verdict: Unknown
      reason: Resizing
      message: has not yet been resized
    - when: conditions.?Ready.status.orValue('') == 'True'
      verdict: Healthy
    # What is wrong with its containers is read as for a workload's pods.
    - verdict: Unknown
      reason: NotReady
      message: "is {status.phase} and not ready"
  fields:
    status.phase: {worst: [Failed, Unknown, Pending, Running, Succeeded]}
    status.reason: leastHealthy
    status.message: leastHealthy
    status.startTime: min
    status.containerStatuses: {keyedBy: [name]}
    status.containerStatuses[].ready: all
    status.containerStatuses[].started: all
    status.containerStatuses[].restartCount: sum
    status.containerStatuses[].state: leastHealthy
    status.containerStatuses[].lastState: leastHealthy
    status.containerStatuses[].volumeMounts: drop
    status.initContainerStatuses: {keyedBy: [name]}
    status.initContainerStatuses[].ready: all
    status.initContainerStatuses[].started: all
    status.initContainerStatuses[].restartCount: sum
    status.initContainerStatuses[].state: leastHealthy
    status.initContainerStatuses[].lastState: leastHealthy
    status.initContainerStatuses[].volumeMounts: drop
    status.qosClass: keep
    # These mean nothing outside their cluster.
    status.ephemeralContainerStatuses: drop
    status.resourceClaimStatuses: drop
    status.nominatedNodeName: drop
    status.hostIP: drop
    status.hostIPs: drop
    status.podIP: drop
    status.podIPs: drop
  whileLost: {status.phase: Pending}

- target: {kind: Service}
  singleWriter: true
  ignoreSpec:
    # Argo Rollouts points the Service at the pods of one revision.
    - spec.selector.rollouts-pod-template-hash
  conditions: {LoadBalancerPortsError: fault}
  health:
    - when: spec.?type.orValue('') != 'LoadBalancer'
      verdict: Healthy
    - &portError
      when: >-
        status.?loadBalancer.?ingress.orValue([]).exists(address,
        address.?ports.orValue([]).exists(port, port.?error.orValue('') != ''))
      verdict: Failing
      reason: PortError
      message: "a port has the error {status.loadBalancer.ingress[].ports[].error}"
    - when: >-
        size(status.?loadBalancer.?ingress.orValue([])) == 0 &&
        conditions.?LoadBalancerPortsError.status.orValue('') != 'True'
      <<: &noAddress {verdict: Failing, grace: address, reason: NoAddress, message: has no address}
  fields:
    status.loadBalancer.ingress: addresses

- target: {group: networking.k8s.io, kind: Ingress}
  singleWriter: true
  health:
    - *portError
    - {when: "size(status.?loadBalancer.?ingress.orValue([])) == 0", <<: *noAddress}
  fields:
    status.loadBalancer.ingress: addresses

- target: {kind: PersistentVolumeClaim}
  singleWriter: true
  conditions:
    Resizing: progress
    FileSystemResizePending: progress
    ModifyingVolume: progress
    ControllerResizeError: fault
    NodeResizeError: fault
    ModifyVolumeError: fault
  health:
    - when: status.?phase.orValue('') == 'Lost'
      verdict: Failing
      reason: ClaimLost
      message: has lost its volume
    - when: status.?phase.orValue('') != 'Bound'
      verdict: Unknown
      reason: NotBound
      message: is not bound yet
    - when: >-
        ['ControllerResizeError', 'NodeResizeError', 'ModifyVolumeError'].exists(fault,
        conditions[?fault].status.orValue('') == 'True') ||
        status.?modifyVolumeStatus.?status.orValue('') == 'Infeasible' ||
        status.?allocatedResourceStatuses.?storage.orValue('').matches('Infeasible|Failed')
      verdict: Failing
      reason: VolumeNotChanged
      message: "its volume cannot be changed: {conditions.ControllerResizeError.message}{conditions.NodeResizeError.message}{conditions.ModifyVolumeError.message}"
    # A provisioner that cannot expand a volume writes no condition.
    - when: >-
        status.?capacity.?storage.hasValue() &&
        quantity(status.capacity.storage) < quantity(spec.?resources.?requests.?storage.orValue(0))
      verdict: Unknown
      reason: Resizing
      message: "has {status.capacity.storage} of the {spec.resources.requests.storage} that it asks for"
    - when: >-
        spec.?volumeAttributesClassName.orValue('') != '' &&
        spec.volumeAttributesClassName != status.?currentVolumeAttributesClassName.orValue('')
      verdict: Unknown
      reason: ModifyingVolume
      message: "does not yet have the attributes class {spec.volumeAttributesClassName}"
  fields:
    status.phase: {worst: [Lost, Pending, Bound]}
  whileLost: {status.phase: Pending}

- target: {kind: PersistentVolume}
  singleWriter: true
  ignoreSpec: [spec.claimRef]
  health:
    - when: status.?phase.orValue('') == 'Failed'
      verdict: Failing
      reason: VolumeFailed
      message: "has failed: {status.message}"
    - when: status.?phase.orValue('') in ['Available', 'Bound']
      verdict: Healthy
    - verdict: Unknown
      reason: NotAvailable
      message: "is {status.phase}"
  fields:
    status.phase: {worst: [Failed, Pending, Released, Available, Bound]}
    status.reason: leastHealthy
    status.message: summary
    status.lastPhaseTransitionTime: keep
  whileLost: {status.phase: Pending}

- target: {group: policy, kind: PodDisruptionBudget}
  singleWriter: true
  conditions: {DisruptionAllowed: optional}
  health:
    - when: conditions.?DisruptionAllowed.reason.orValue('') == 'SyncFailed'
      verdict: Failing
      reason: SyncFailed
      message: "{conditions.DisruptionAllowed.message}"
    # A workload that is scaled to zero has no pod to protect.
    - when: status.?expectedPods.orValue(1) == 0
      verdict: Healthy
    - when: status.?currentHealthy.orValue(0) < status.?desiredHealthy.orValue(0)
      verdict: Failing
      grace: budget
      reason: InsufficientPods
      message: "{status.currentHealthy} pods are healthy, and {status.desiredHealthy} should be"
    # A budget that is met and allows no disruption is doing its job.
    - when: status.?currentHealthy.orValue(0) >= status.?desiredHealthy.orValue(0)
      verdict: Healthy
  fields:
    status.currentHealthy: sum
    status.desiredHealthy: desired
    status.expectedPods: desired
    status.disruptionsAllowed: sum
    status.disruptedPods: drop

- target: {group: autoscaling, kind: HorizontalPodAutoscaler}
  singleWriter: true
  conditions: {AbleToScale: required, ScalingActive: optional, ScalingLimited: notice}
  health:
    # The workload was scaled to zero on purpose.
    - when: >-
        conditions.?ScalingActive.reason.orValue('') == 'ScalingDisabled' &&
        conditions.?AbleToScale.status.orValue('') == 'True'
      verdict: Healthy
    - when: conditions.?AbleToScale.status.orValue('') == 'False'
      verdict: Failing
      grace: metrics
      reason: CannotScale
      message: "{conditions.AbleToScale.reason}: {conditions.AbleToScale.message}"
    - when: conditions.?ScalingActive.status.orValue('') == 'False'
      verdict: Failing
      grace: metrics
      reason: NoMetrics
      message: "{conditions.ScalingActive.reason}: {conditions.ScalingActive.message}"
    # In autoscaling/v1, the conditions are JSON in an annotation.
    - when: >-
        metadata.?annotations[?'autoscaling.alpha.kubernetes.io/conditions'].orValue('').split('}').exists(c,
        c.matches('"(AbleToScale|ScalingActive)"') && c.contains('"False"') && !c.contains('"ScalingDisabled"'))
      verdict: Failing
      grace: metrics
      reason: CannotScale
      message: cannot scale or has no metrics, as its annotation of conditions says
    - when: >-
        metadata.?annotations[?'autoscaling.alpha.kubernetes.io/conditions'].orValue('').split('}').exists(c,
        c.contains('"AbleToScale"') && !c.contains('"True"'))
      verdict: Unknown
      reason: NotAbleToScale
      message: is not yet able to scale
    # Karmada's bindings carry the counters and no conditions.
    - when: size(conditions) == 0
      verdict: Healthy
  fields:
    status.currentReplicas: sum
    status.desiredReplicas: sum
    status.lastScaleTime: max
    status.currentMetrics: leastHealthy

fixtures:
- apiVersion: apps/v1
  kind: Deployment
  cases:
  - {verdict: Healthy, status: {<<: &one {replicas: 1, updatedReplicas: 1, readyReplicas: 1, availableReplicas: 1}, conditions: [Available=True, Progressing=True NewReplicaSetAvailable]}}
  - {verdict: Healthy, spec: {paused: true}, status: {<<: *one, conditions: [Available=True, Progressing=Unknown DeploymentPaused]}}
  - {verdict: Unknown, status: {<<: *one, conditions: [Available=True, Progressing=True ReplicaSetUpdated]}}
  - {verdict: Unknown, status: {<<: *one, readyReplicas: 0, conditions: [Available=True]}}
  - {verdict: Failing, status: {<<: *one, conditions: [Available=True, Progressing=False ProgressDeadlineExceeded]}}
- apiVersion: apps/v1
  kind: ReplicaSet
  cases:
  - {verdict: Healthy, status: {<<: *one, fullyLabeledReplicas: 1}}
  - {verdict: Unknown, metadata: {uid: a}, status: *one}
  - {verdict: Unknown, status: {<<: *one, readyReplicas: 0}}
- apiVersion: apps/v1
  kind: StatefulSet
  cases:
  - {verdict: Healthy, status: {<<: *one, currentRevision: a, updateRevision: a}}
  - {verdict: Unknown, status: {<<: *one, currentRevision: a, updateRevision: b}}
  - {verdict: Healthy, spec: &onDelete {updateStrategy: {type: OnDelete}}, status: {<<: *one, currentRevision: a, updateRevision: b}}
  - {verdict: Unknown, spec: *onDelete, status: {<<: *one, updatedReplicas: 0}}
  - {verdict: Unknown, spec: {minReadySeconds: 30}, status: {<<: *one, availableReplicas: 0}}
- apiVersion: apps/v1
  kind: DaemonSet
  cases:
  - {verdict: Healthy, status: &three {desiredNumberScheduled: 3, currentNumberScheduled: 3, updatedNumberScheduled: 3, numberReady: 3, numberAvailable: 3}}
  - {verdict: Unknown, spec: *onDelete, status: {<<: *three, updatedNumberScheduled: 0}}
  - {verdict: Unknown, status: {<<: *three, currentNumberScheduled: 2}}
  - {verdict: Unknown, status: {<<: *three, numberReady: 2}}
- apiVersion: batch/v1
  kind: Job
  cases:
  - {verdict: Healthy, status: {conditions: [Complete=True]}}
  - {verdict: Unknown, status: {active: 1}}
  - {verdict: Failing, status: {conditions: [FailureTarget=True BackoffLimitExceeded]}}
- apiVersion: batch/v1
  kind: CronJob
  cases:
  - {verdict: Healthy}
  - {verdict: Healthy, status: {active: [{name: a}], lastScheduleTime: "2026-01-02T00:00:00Z", lastSuccessfulTime: "2026-01-01T00:01:00Z"}}
  - {verdict: Unknown, status: {active: [{name: a}], lastScheduleTime: "2026-01-02T00:00:00Z"}}
  - {verdict: Failing, status: {lastScheduleTime: "2026-01-02T00:00:00Z"}}
- apiVersion: v1
  kind: Pod
  cases:
  - {verdict: Healthy, status: {phase: Running, conditions: [Ready=True]}}
  - {verdict: Healthy, status: {phase: Succeeded, conditions: [Ready=False PodCompleted]}}
  - {verdict: Unknown, status: {phase: Running, conditions: [Ready=True, PodResizePending=True Deferred]}}
  - {verdict: Unknown, status: {phase: Running, resize: InProgress, conditions: [Ready=True]}}
  - {verdict: Failing, status: {phase: Running, conditions: [Ready=True, PodResizePending=True Infeasible]}}
  - {verdict: Failing, status: {phase: Running, conditions: [Ready=False], containerStatuses: [{name: a, state: {waiting: {reason: CrashLoopBackOff}}}]}}
- apiVersion: v1
  kind: Service
  cases:
  - {verdict: Healthy}
  - {verdict: Healthy, spec: {type: LoadBalancer}, status: &address {loadBalancer: {ingress: [{ip: 192.0.2.1}]}}}
  - {verdict: Unknown, spec: {type: LoadBalancer}}
- apiVersion: networking.k8s.io/v1
  kind: Ingress
  cases:
  - {verdict: Healthy, status: *address}
  - {verdict: Failing, status: {loadBalancer: {ingress: [{ports: [{port: 80, error: InUse}]}]}}}
- apiVersion: v1
  kind: PersistentVolumeClaim
  cases:
  - {verdict: Healthy, spec: &claim {resources: {requests: {storage: 20Gi}}}, status: {phase: Bound, capacity: {storage: 20480Mi}}}
  - {verdict: Unknown, spec: *claim, status: &small {phase: Bound, capacity: {storage: 10Gi}}}
  - {verdict: Unknown, spec: {volumeAttributesClassName: gold}, status: {phase: Bound, currentVolumeAttributesClassName: silver}}
  - {verdict: Failing, spec: *claim, status: {<<: *small, conditions: [ControllerResizeError=True]}}
  - {verdict: Failing, spec: *claim, status: {<<: *small, allocatedResourceStatuses: {storage: ControllerResizeInfeasible}}}
- apiVersion: v1
  kind: PersistentVolume
  cases:
  - {verdict: Healthy, status: {phase: Available}}
  - {verdict: Unknown, status: {phase: Released}}
- apiVersion: policy/v1
  kind: PodDisruptionBudget
  cases:
  - {verdict: Healthy, status: {currentHealthy: 2, desiredHealthy: 2, conditions: [DisruptionAllowed=False InsufficientPods]}}
  - {verdict: Healthy, status: {observedGeneration: 1, expectedPods: 0, currentHealthy: 0, desiredHealthy: 1}}
  - {verdict: Unknown, metadata: &new {creationTimestamp: "2026-05-31T23:59:00Z"}, status: &short {currentHealthy: 1, desiredHealthy: 2}}
  - {verdict: Failing, metadata: &old {creationTimestamp: "2026-01-01T00:00:00Z"}, status: *short}
- apiVersion: autoscaling/v1
  kind: HorizontalPodAutoscaler
  cases:
  - {verdict: Healthy, status: {currentReplicas: 2, conditions: [AbleToScale=True, ScalingActive=True, ScalingLimited=True]}}
  - verdict: Healthy
    metadata: {annotations: {autoscaling.alpha.kubernetes.io/conditions: '[{"type":"AbleToScale","status":"True"},{"type":"ScalingLimited","status":"False"}]'}}
    status: {currentReplicas: 2}
  - {verdict: Unknown, metadata: *new, status: &noMetrics {conditions: [AbleToScale=True, ScalingActive=False FailedGetResourceMetric]}}
  - {verdict: Failing, status: *noMetrics}
  - verdict: Failing
    metadata: {<<: *old, annotations: {autoscaling.alpha.kubernetes.io/conditions: '[{"type":"AbleToScale","status":"True"},{"type":"ScalingActive","status":"False","reason":"FailedGetResourceMetric"}]'}}
    status: {currentReplicas: 2}
