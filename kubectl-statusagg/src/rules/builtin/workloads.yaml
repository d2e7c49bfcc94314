# Specs of StatusRules for Kubernetes' own kinds.
# What the API server asks beyond their schemas is in engine/merge/validation.rs.
- target: {group: apps, kind: Deployment}
  singleWriter: true
  replicas: spec.replicas
  specDefaults: {spec.replicas: 1}
  conditions: {Available: required, Progressing: optional, ReplicaFailure: fault}
  health:
    - when: conditions.Progressing.reason == ProgressDeadlineExceeded
      verdict: Failing
      reason: ProgressDeadlineExceeded
      message: "{conditions.Progressing.message}"
    - &replicaFailure
      when: conditions.ReplicaFailure.status == True
      verdict: Failing
      reason: ReplicaFailure
      message: "{conditions.ReplicaFailure.message}"
    # A first rollout starts out unavailable.
    - when: >-
        conditions.Available.status == False and
        conditions.Progressing.reason in NewReplicaSetCreated, FoundNewReplicaSet, ReplicaSetUpdated
      verdict: Unknown
      reason: RollingOut
      message: &available "{status.availableReplicas} of {spec.replicas} replicas are available"
    - when: conditions.Available.status == False
      verdict: Failing
      reason: MinimumReplicasUnavailable
      message: *available
    - when: status.updatedReplicas < spec.replicas
      verdict: Unknown
      reason: RollingOut
      message: &updated "{status.updatedReplicas} of {spec.replicas} replicas are updated"
    - when: status.replicas > status.updatedReplicas
      verdict: Unknown
      reason: RollingOut
      message: old replicas are still running
    - &surplus
      when: status.replicas > spec.replicas
      verdict: Unknown
      reason: ScalingDown
      message: "has {status.replicas} replicas, and should have {spec.replicas}"
    - &unavailable
      when: status.availableReplicas < spec.replicas
      verdict: Unknown
      reason: ReplicasUnavailable
      message: *available
    # Karmada's bindings carry the counters and no conditions.
    - when: not status.conditions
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
  health: [*replicaFailure, *surplus, *unavailable]
  fields:
    <<: *counters
    status.fullyLabeledReplicas: replicas
    status.terminatingReplicas: drop

- target: {group: apps, kind: StatefulSet}
  singleWriter: true
  replicas: spec.replicas
  specDefaults:
    spec.replicas: 1
    # Servers of different versions differ on whether they fill these in.
    spec.persistentVolumeClaimRetentionPolicy: {whenDeleted: Retain, whenScaled: Retain}
    spec.updateStrategy.rollingUpdate.maxUnavailable: 1
  ignoreSpec: ["spec.volumeClaimTemplates[].status"]
  health:
    - when: status.readyReplicas < spec.replicas
      verdict: Unknown
      reason: ReplicasNotReady
      message: "{status.readyReplicas} of {spec.replicas} replicas are ready"
    - *surplus
    - when: >-
        spec.updateStrategy.type != OnDelete and
        status.updatedReplicas < spec.replicas - spec.updateStrategy.rollingUpdate.partition
      verdict: Unknown
      reason: RollingOut
      message: *updated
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
    - when: >-
        spec.updateStrategy.type != OnDelete and
        status.updatedNumberScheduled < status.desiredNumberScheduled
      verdict: Unknown
      reason: RollingOut
      message: "{status.updatedNumberScheduled} of {status.desiredNumberScheduled} pods are updated"
    - when: status.numberAvailable < status.desiredNumberScheduled
      verdict: Unknown
      reason: PodsUnavailable
      message: "{status.numberAvailable} of {status.desiredNumberScheduled} pods are available"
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
  defaultedByMembers: [spec.podReplacementPolicy]
  conditions: {Complete: goal, SuccessCriteriaMet: goal, Failed: fault, FailureTarget: fault, Suspended: notice}
  health:
    - when: conditions.Failed.status == True
      verdict: Failing
      reason: JobFailed
      message: "{conditions.Failed.reason}: {conditions.Failed.message}"
    - when: conditions.FailureTarget.status == True
      verdict: Failing
      reason: JobFailed
      message: "{conditions.FailureTarget.reason}: {conditions.FailureTarget.message}"
    - when: conditions.Complete.status == True
      verdict: Healthy
    - when: spec.suspend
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
    - when: not spec.suspend and not status.active and status.lastSuccessfulTime < status.lastScheduleTime
      verdict: Failing
      reason: LastRunFailed
      message: "the run of {status.lastScheduleTime} did not succeed"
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
  health:
    - when: status.phase == Succeeded
      verdict: Healthy
    - when: status.phase == Failed
      verdict: Failing
      reason: PodFailed
      message: "has failed: {status.message}"
    - when: >-
        status.containerStatuses[].state.waiting.reason in
        CrashLoopBackOff, ImagePullBackOff, ErrImagePull, InvalidImageName, CreateContainerConfigError, CreateContainerError
      verdict: Failing
      reason: ContainerFailing
      message: "a container cannot run: {status.containerStatuses[].state.waiting.reason}"
    - when: >-
        status.initContainerStatuses[].state.waiting.reason in
        CrashLoopBackOff, ImagePullBackOff, ErrImagePull, InvalidImageName, CreateContainerConfigError, CreateContainerError
      verdict: Failing
      reason: ContainerFailing
      message: "an init container cannot run: {status.initContainerStatuses[].state.waiting.reason}"
    - when: conditions.PodScheduled.reason == Unschedulable
      verdict: Failing
      reason: Unschedulable
      message: "{conditions.PodScheduled.message}"
    - when: conditions.Ready.status == True
      verdict: Healthy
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
    - spec.clusterIP
    - spec.clusterIPs
    - spec.ipFamilies
    - spec.healthCheckNodePort
    - spec.ports[].nodePort
  defaultedByMembers: [spec.loadBalancerClass]
  conditions: {LoadBalancerPortsError: fault}
  health:
    - when: spec.type != LoadBalancer
      verdict: Healthy
    - &portError
      when: status.loadBalancer.ingress[].ports[].error
      verdict: Failing
      reason: PortError
      message: "a port has the error {status.loadBalancer.ingress[].ports[].error}"
    - when: not status.loadBalancer.ingress and conditions.LoadBalancerPortsError.status != True
      verdict: Unknown
      reason: NoAddress
      message: has no address yet
  fields:
    status.loadBalancer.ingress: addresses

- target: {group: networking.k8s.io, kind: Ingress}
  singleWriter: true
  defaultedByMembers: [spec.ingressClassName]
  health: [*portError]
  fields:
    status.loadBalancer.ingress: addresses

- target: {kind: PersistentVolumeClaim}
  singleWriter: true
  # Each cluster binds its own volume, of its own default class.
  ignoreSpec: [spec.volumeName, spec.storageClassName]
  conditions:
    Resizing: progress
    FileSystemResizePending: progress
    ModifyingVolume: progress
    ControllerResizeError: fault
    NodeResizeError: fault
    ModifyVolumeError: fault
  health:
    - when: status.phase == Lost
      verdict: Failing
      reason: ClaimLost
      message: has lost its volume
    - when: status.phase != Bound
      verdict: Unknown
      reason: NotBound
      message: is not bound yet
  fields:
    status.phase: {worst: [Lost, Pending, Bound]}
  whileLost: {status.phase: Pending}

- target: {kind: PersistentVolume}
  singleWriter: true
  ignoreSpec: [spec.claimRef]
  health:
    - when: status.phase == Failed
      verdict: Failing
      reason: VolumeFailed
      message: "has failed: {status.message}"
    - when: status.phase in Available, Bound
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
    - when: conditions.DisruptionAllowed.reason == SyncFailed
      verdict: Failing
      reason: SyncFailed
      message: "{conditions.DisruptionAllowed.message}"
    - when: status.currentHealthy < status.desiredHealthy
      verdict: Failing
      reason: InsufficientPods
      message: "{status.currentHealthy} pods are healthy, and {status.desiredHealthy} should be"
    # A budget that is met and allows no disruption is doing its job.
    - when: status.currentHealthy >= status.desiredHealthy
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
    - when: conditions.ScalingActive.reason == ScalingDisabled and conditions.AbleToScale.status == True
      verdict: Healthy
    # Karmada's bindings carry the counters and no conditions.
    - when: not status.conditions
      verdict: Healthy
  fields:
    status.currentReplicas: sum
    status.desiredReplicas: sum
    status.lastScaleTime: max
    status.currentMetrics: leastHealthy
