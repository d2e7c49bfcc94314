apiVersion: statusagg.io/v1alpha1
kind: StatusRule
metadata:
  name: deployments.apps
spec:
  target:
    group: apps
    kind: Deployment
  specDefaults:
    spec.replicas: 1
  replicas: spec.replicas
  health:
  - when: conditions.Progressing.reason == ProgressDeadlineExceeded
    verdict: Failing
    reason: ProgressDeadlineExceeded
    message: "{conditions.Progressing.message}"
  - when: conditions.ReplicaFailure.status == True
    verdict: Failing
    reason: ReplicaFailure
    message: "{conditions.ReplicaFailure.message}"
  - when: conditions.Available.status == False and conditions.Progressing.reason in NewReplicaSetCreated, FoundNewReplicaSet, ReplicaSetUpdated
    verdict: Unknown
    reason: RollingOut
    message: "{status.availableReplicas} of {spec.replicas} replicas are available"
  - when: conditions.Available.status == False
    verdict: Failing
    reason: MinimumReplicasUnavailable
    message: "{status.availableReplicas} of {spec.replicas} replicas are available"
  - when: status.updatedReplicas < spec.replicas
    verdict: Unknown
    reason: RollingOut
    message: "{status.updatedReplicas} of {spec.replicas} replicas are updated"
  - when: status.replicas > status.updatedReplicas
    verdict: Unknown
    reason: RollingOut
    message: old replicas are still running
  - when: status.replicas > spec.replicas
    verdict: Unknown
    reason: ScalingDown
    message: has {status.replicas} replicas, and should have {spec.replicas}
  - when: status.availableReplicas < spec.replicas
    verdict: Unknown
    reason: ReplicasUnavailable
    message: "{status.availableReplicas} of {spec.replicas} replicas are available"
  - when: not status.conditions
    verdict: Healthy
  singleWriter: true
  conditions:
    Available: required
    Progressing: optional
    ReplicaFailure: fault
  fields:
    status.availableReplicas: replicas
    status.collisionCount: keep
    status.readyReplicas: replicas
    status.replicas: replicas
    status.terminatingReplicas: drop
    status.unavailableReplicas: replicas
    status.updatedReplicas: replicas
---
apiVersion: statusagg.io/v1alpha1
kind: StatusRule
metadata:
  name: replicasets.apps
spec:
  target:
    group: apps
    kind: ReplicaSet
  specDefaults:
    spec.replicas: 1
  replicas: spec.replicas
  health:
  - when: conditions.ReplicaFailure.status == True
    verdict: Failing
    reason: ReplicaFailure
    message: "{conditions.ReplicaFailure.message}"
  - when: status.replicas > spec.replicas
    verdict: Unknown
    reason: ScalingDown
    message: has {status.replicas} replicas, and should have {spec.replicas}
  - when: status.availableReplicas < spec.replicas
    verdict: Unknown
    reason: ReplicasUnavailable
    message: "{status.availableReplicas} of {spec.replicas} replicas are available"
  singleWriter: true
  conditions:
    ReplicaFailure: fault
  fields:
    status.availableReplicas: replicas
    status.fullyLabeledReplicas: replicas
    status.readyReplicas: replicas
    status.replicas: replicas
    status.terminatingReplicas: drop
---
apiVersion: statusagg.io/v1alpha1
kind: StatusRule
metadata:
  name: statefulsets.apps
spec:
  target:
    group: apps
    kind: StatefulSet
  ignoreSpec:
  - spec.volumeClaimTemplates[].status
  specDefaults:
    spec.persistentVolumeClaimRetentionPolicy:
      whenDeleted: Retain
      whenScaled: Retain
    spec.replicas: 1
    spec.updateStrategy.rollingUpdate.maxUnavailable: 1
  replicas: spec.replicas
  health:
  - when: status.readyReplicas < spec.replicas
    verdict: Unknown
    reason: ReplicasNotReady
    message: "{status.readyReplicas} of {spec.replicas} replicas are ready"
  - when: status.replicas > spec.replicas
    verdict: Unknown
    reason: ScalingDown
    message: has {status.replicas} replicas, and should have {spec.replicas}
  - when: spec.updateStrategy.type != OnDelete and status.updatedReplicas < spec.replicas - spec.updateStrategy.rollingUpdate.partition
    verdict: Unknown
    reason: RollingOut
    message: "{status.updatedReplicas} of {spec.replicas} replicas are updated"
  singleWriter: true
  fields:
    status.availableReplicas: replicas
    status.collisionCount: keep
    status.currentReplicas: replicas
    status.currentRevision: leastHealthy
    status.readyReplicas: replicas
    status.replicas: replicas
    status.updateRevision: leastHealthy
    status.updatedReplicas: replicas
---
apiVersion: statusagg.io/v1alpha1
kind: StatusRule
metadata:
  name: daemonsets.apps
spec:
  target:
    group: apps
    kind: DaemonSet
  health:
  - when: spec.updateStrategy.type != OnDelete and status.updatedNumberScheduled < status.desiredNumberScheduled
    verdict: Unknown
    reason: RollingOut
    message: "{status.updatedNumberScheduled} of {status.desiredNumberScheduled} pods are updated"
  - when: status.numberAvailable < status.desiredNumberScheduled
    verdict: Unknown
    reason: PodsUnavailable
    message: "{status.numberAvailable} of {status.desiredNumberScheduled} pods are available"
  singleWriter: true
  fields:
    status.collisionCount: keep
    status.currentNumberScheduled: sum
    status.desiredNumberScheduled: desired
    status.numberAvailable: sum
    status.numberMisscheduled: sum
    status.numberReady: sum
    status.numberUnavailable: sum
    status.updatedNumberScheduled: sum
---
apiVersion: statusagg.io/v1alpha1
kind: StatusRule
metadata:
  name: jobs.batch
spec:
  target:
    group: batch
    kind: Job
  ignoreSpec:
  - spec.selector
  - spec.manualSelector
  - spec.template.metadata.labels.controller-uid
  - spec.template.metadata.labels.job-name
  - spec.template.metadata.labels["batch.kubernetes.io/controller-uid"]
  - spec.template.metadata.labels["batch.kubernetes.io/job-name"]
  - spec.managedBy
  defaultedByMembers:
  - spec.podReplacementPolicy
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
  singleWriter: true
  conditions:
    Complete: goal
    Failed: fault
    FailureTarget: fault
    SuccessCriteriaMet: goal
    Suspended: notice
  fields:
    status.active: sum
    status.completedIndexes: drop
    status.completionTime: max
    status.failed: sum
    status.failedIndexes: drop
    status.ready: sum
    status.startTime: min
    status.succeeded: sum
    status.terminating: sum
    status.uncountedTerminatedPods: drop
---
apiVersion: statusagg.io/v1alpha1
kind: StatusRule
metadata:
  name: cronjobs.batch
spec:
  target:
    group: batch
    kind: CronJob
  health:
  - when: not spec.suspend and not status.active and status.lastSuccessfulTime < status.lastScheduleTime
    verdict: Failing
    reason: LastRunFailed
    message: the run of {status.lastScheduleTime} did not succeed
  - verdict: Healthy
  singleWriter: true
  fields:
    status.active: union
    status.lastScheduleTime: max
    status.lastSuccessfulTime: leastHealthy
---
apiVersion: statusagg.io/v1alpha1
kind: StatusRule
metadata:
  name: pods
spec:
  target:
    group: ""
    kind: Pod
  ignoreSpec:
  - spec.nodeName
  - spec.priority
  - spec.imagePullSecrets
  - spec.ephemeralContainers
  - spec.schedulingGates
  ignoreItems:
    "spec.containers[].volumeMounts":
      name: kube-api-access-*
    "spec.initContainers[].volumeMounts":
      name: kube-api-access-*
    spec.tolerations:
      key: node.kubernetes.io/*
    spec.volumes:
      name: kube-api-access-*
  allowExtraSpec: true
  health:
  - when: status.phase == Succeeded
    verdict: Healthy
  - when: status.phase == Failed
    verdict: Failing
    reason: PodFailed
    message: "has failed: {status.message}"
  - when: status.containerStatuses[].state.waiting.reason in CrashLoopBackOff, ImagePullBackOff, ErrImagePull, InvalidImageName, CreateContainerConfigError, CreateContainerError
    verdict: Failing
    reason: ContainerFailing
    message: "a container cannot run: {status.containerStatuses[].state.waiting.reason}"
  - when: status.initContainerStatuses[].state.waiting.reason in CrashLoopBackOff, ImagePullBackOff, ErrImagePull, InvalidImageName, CreateContainerConfigError, CreateContainerError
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
    message: is {status.phase} and not ready
  singleWriter: true
  conditions:
    ContainersReady: optional
    DisruptionTarget: notice
    Initialized: optional
    PodReadyToStartContainers: optional
    PodScheduled: optional
    Ready: required
  fields:
    status.containerStatuses:
      keyedBy:
      - name
    "status.containerStatuses[].lastState": leastHealthy
    "status.containerStatuses[].ready": all
    "status.containerStatuses[].restartCount": sum
    "status.containerStatuses[].started": all
    "status.containerStatuses[].state": leastHealthy
    "status.containerStatuses[].volumeMounts": drop
    status.ephemeralContainerStatuses: drop
    status.hostIP: drop
    status.hostIPs: drop
    status.initContainerStatuses:
      keyedBy:
      - name
    "status.initContainerStatuses[].lastState": leastHealthy
    "status.initContainerStatuses[].ready": all
    "status.initContainerStatuses[].restartCount": sum
    "status.initContainerStatuses[].started": all
    "status.initContainerStatuses[].state": leastHealthy
    "status.initContainerStatuses[].volumeMounts": drop
    status.message: leastHealthy
    status.nominatedNodeName: drop
    status.phase:
      worst:
      - Failed
      - Unknown
      - Pending
      - Running
      - Succeeded
    status.podIP: drop
    status.podIPs: drop
    status.qosClass: keep
    status.reason: leastHealthy
    status.resourceClaimStatuses: drop
    status.startTime: min
  whileLost:
    status.phase: Pending
---
apiVersion: statusagg.io/v1alpha1
kind: StatusRule
metadata:
  name: services
spec:
  target:
    group: ""
    kind: Service
  ignoreSpec:
  - spec.clusterIP
  - spec.clusterIPs
  - spec.ipFamilies
  - spec.healthCheckNodePort
  - spec.ports[].nodePort
  defaultedByMembers:
  - spec.loadBalancerClass
  health:
  - when: spec.type != LoadBalancer
    verdict: Healthy
  - when: status.loadBalancer.ingress[].ports[].error
    verdict: Failing
    reason: PortError
    message: a port has the error {status.loadBalancer.ingress[].ports[].error}
  - when: not status.loadBalancer.ingress and conditions.LoadBalancerPortsError.status != True
    verdict: Unknown
    reason: NoAddress
    message: has no address yet
  singleWriter: true
  conditions:
    LoadBalancerPortsError: fault
  fields:
    status.loadBalancer.ingress: addresses
---
apiVersion: statusagg.io/v1alpha1
kind: StatusRule
metadata:
  name: ingresses.networking.k8s.io
spec:
  target:
    group: networking.k8s.io
    kind: Ingress
  defaultedByMembers:
  - spec.ingressClassName
  health:
  - when: status.loadBalancer.ingress[].ports[].error
    verdict: Failing
    reason: PortError
    message: a port has the error {status.loadBalancer.ingress[].ports[].error}
  singleWriter: true
  fields:
    status.loadBalancer.ingress: addresses
---
apiVersion: statusagg.io/v1alpha1
kind: StatusRule
metadata:
  name: persistentvolumeclaims
spec:
  target:
    group: ""
    kind: PersistentVolumeClaim
  ignoreSpec:
  - spec.volumeName
  - spec.storageClassName
  health:
  - when: status.phase == Lost
    verdict: Failing
    reason: ClaimLost
    message: has lost its volume
  - when: status.phase != Bound
    verdict: Unknown
    reason: NotBound
    message: is not bound yet
  singleWriter: true
  conditions:
    ControllerResizeError: fault
    FileSystemResizePending: progress
    ModifyVolumeError: fault
    ModifyingVolume: progress
    NodeResizeError: fault
    Resizing: progress
  fields:
    status.phase:
      worst:
      - Lost
      - Pending
      - Bound
  whileLost:
    status.phase: Pending
---
apiVersion: statusagg.io/v1alpha1
kind: StatusRule
metadata:
  name: persistentvolumes
spec:
  target:
    group: ""
    kind: PersistentVolume
  ignoreSpec:
  - spec.claimRef
  health:
  - when: status.phase == Failed
    verdict: Failing
    reason: VolumeFailed
    message: "has failed: {status.message}"
  - when: status.phase in Available, Bound
    verdict: Healthy
  - verdict: Unknown
    reason: NotAvailable
    message: is {status.phase}
  singleWriter: true
  fields:
    status.lastPhaseTransitionTime: keep
    status.message: summary
    status.phase:
      worst:
      - Failed
      - Pending
      - Released
      - Available
      - Bound
    status.reason: leastHealthy
  whileLost:
    status.phase: Pending
---
apiVersion: statusagg.io/v1alpha1
kind: StatusRule
metadata:
  name: poddisruptionbudgets.policy
spec:
  target:
    group: policy
    kind: PodDisruptionBudget
  health:
  - when: conditions.DisruptionAllowed.reason == SyncFailed
    verdict: Failing
    reason: SyncFailed
    message: "{conditions.DisruptionAllowed.message}"
  - when: status.currentHealthy < status.desiredHealthy
    verdict: Failing
    reason: InsufficientPods
    message: "{status.currentHealthy} pods are healthy, and {status.desiredHealthy} should be"
  - when: status.currentHealthy >= status.desiredHealthy
    verdict: Healthy
  singleWriter: true
  conditions:
    DisruptionAllowed: optional
  fields:
    status.currentHealthy: sum
    status.desiredHealthy: desired
    status.disruptedPods: drop
    status.disruptionsAllowed: sum
    status.expectedPods: desired
---
apiVersion: statusagg.io/v1alpha1
kind: StatusRule
metadata:
  name: horizontalpodautoscalers.autoscaling
spec:
  target:
    group: autoscaling
    kind: HorizontalPodAutoscaler
  health:
  - when: conditions.ScalingActive.reason == ScalingDisabled and conditions.AbleToScale.status == True
    verdict: Healthy
  - when: not status.conditions
    verdict: Healthy
  singleWriter: true
  conditions:
    AbleToScale: required
    ScalingActive: optional
    ScalingLimited: notice
  fields:
    status.currentMetrics: leastHealthy
    status.currentReplicas: sum
    status.desiredReplicas: sum
    status.lastScaleTime: max
---
apiVersion: statusagg.io/v1alpha1
kind: StatusRule
metadata:
  name: httproutes.gateway.networking.k8s.io
spec:
  target:
    group: gateway.networking.k8s.io
    kind: HTTPRoute
  shape: route
  specDefaults:
    "spec.parentRefs[].group": gateway.networking.k8s.io
    "spec.parentRefs[].kind": Gateway
    spec.rules:
    - {}
    "spec.rules[].backendRefs[].filters[].cors.maxAge": 5
    "spec.rules[].backendRefs[].filters[].requestMirror.backendRef.group": ""
    "spec.rules[].backendRefs[].filters[].requestMirror.backendRef.kind": Service
    "spec.rules[].backendRefs[].filters[].requestMirror.fraction.denominator": 100
    "spec.rules[].backendRefs[].filters[].requestRedirect.statusCode": 302
    "spec.rules[].backendRefs[].group": ""
    "spec.rules[].backendRefs[].kind": Service
    "spec.rules[].backendRefs[].weight": 1
    "spec.rules[].filters[].cors.maxAge": 5
    "spec.rules[].filters[].requestMirror.backendRef.group": ""
    "spec.rules[].filters[].requestMirror.backendRef.kind": Service
    "spec.rules[].filters[].requestMirror.fraction.denominator": 100
    "spec.rules[].filters[].requestRedirect.statusCode": 302
    "spec.rules[].matches":
    - {}
    "spec.rules[].matches[].headers[].type": Exact
    "spec.rules[].matches[].path": {}
    "spec.rules[].matches[].path.type": PathPrefix
    "spec.rules[].matches[].path.value": /
    "spec.rules[].matches[].queryParams[].type": Exact
  conditions:
    Accepted: required
    ResolvedRefs: required
---
apiVersion: statusagg.io/v1alpha1
kind: StatusRule
metadata:
  name: gateways.gateway.networking.k8s.io
spec:
  target:
    group: gateway.networking.k8s.io
    kind: Gateway
  shape: gateway
  specDefaults:
    "spec.addresses[].type": IPAddress
    spec.allowedListeners.namespaces: {}
    spec.allowedListeners.namespaces.from: None
    "spec.listeners[].allowedRoutes": {}
    "spec.listeners[].allowedRoutes.kinds[].group": gateway.networking.k8s.io
    "spec.listeners[].allowedRoutes.namespaces": {}
    "spec.listeners[].allowedRoutes.namespaces.from": Same
    "spec.listeners[].tls.certificateRefs[].group": ""
    "spec.listeners[].tls.certificateRefs[].kind": Secret
    "spec.listeners[].tls.mode": Terminate
    spec.tls.backend.clientCertificateRef.group: ""
    spec.tls.backend.clientCertificateRef.kind: Secret
    spec.tls.frontend.default.validation.mode: AllowValidOnly
    "spec.tls.frontend.perPort[].tls.validation.mode": AllowValidOnly
  conditions:
    Accepted: required
    InsecureFrontendValidationMode: notice
    Programmed: required
  listenerConditions:
    Accepted: required
    Programmed: required
    ResolvedRefs: required
  fields:
    status.addresses: addresses
    status.attachedListenerSets: max
    "status.listeners[].attachedRoutes": max
    "status.listeners[].supportedKinds": intersection
---
apiVersion: statusagg.io/v1alpha1
kind: StatusRule
metadata:
  name: gatewayclasses.gateway.networking.k8s.io
spec:
  target:
    group: gateway.networking.k8s.io
    kind: GatewayClass
  shape: gateway
  specDefaults: {}
  conditions:
    Accepted: required
    SupportedVersion: optional
  fields:
    status.supportedFeatures: intersection
---
apiVersion: statusagg.io/v1alpha1
kind: StatusRule
metadata:
  name: backendtlspolicies.gateway.networking.k8s.io
spec:
  target:
    group: gateway.networking.k8s.io
    kind: BackendTLSPolicy
  shape: policy
  specDefaults: {}
  conditions:
    Accepted: required
---
apiVersion: statusagg.io/v1alpha1
kind: StatusRule
metadata:
  name: backends.gateway.envoyproxy.io
spec:
  target:
    group: gateway.envoyproxy.io
    kind: Backend
  conditions:
    Accepted: required
  readAs:
    Invalid:
      type: Accepted
      status: "False"
      reason: Invalid
---
apiVersion: statusagg.io/v1alpha1
kind: StatusRule
metadata:
  name: installations.operator.tigera.io
spec:
  target:
    group: operator.tigera.io
    kind: Installation
  allowExtraSpec: true
  conditions:
    Progressing: progress
    Ready: required
  initConditions:
  - Ready
---
apiVersion: statusagg.io/v1alpha1
kind: StatusRule
metadata:
  name: tigerastatuses.operator.tigera.io
spec:
  target:
    group: operator.tigera.io
    kind: TigeraStatus
  conditions:
    Available: required
    Progressing: progress
---
apiVersion: statusagg.io/v1alpha1
kind: StatusRule
metadata:
  name: securitypolicies.gateway.envoyproxy.io
spec:
  target:
    group: gateway.envoyproxy.io
    kind: SecurityPolicy
  shape: policy
  conditions:
    Accepted: required
