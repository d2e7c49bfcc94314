# Kubernetes' own kinds, other than its workloads.
rules:
# Node agents add many types of their own, each True when there is a problem.
- target: {kind: Node}
  conventions: false
  conditions:
    Ready: required
    DiskPressure: fault
    MemoryPressure: fault
    PIDPressure: fault
    NetworkUnavailable: fault
    KernelDeadlock: fault
    ReadonlyFilesystem: fault

- target: {group: apiextensions.k8s.io, kind: CustomResourceDefinition}
  conditions: {Established: required, NonStructuralSchema: fault, KubernetesAPIApprovalPolicyConformant: info}
  conventions: true
  health:
  - when: conditions.?Established.reason.orValue('') == 'Installing'
    verdict: Unknown
    reason: Installing
    message: is not served yet

# OpenShift gives every ServiceAccount a pull secret.
- target: {kind: ServiceAccount}
  ignoreItems:
    imagePullSecrets: {name: "*-dockercfg-*"}

# These have nothing to report while all is well. A claim is allocated only when a pod uses it.
- target: {kind: ResourceQuota}
  optionalStatus: true
- target: {group: resource.k8s.io, kind: ResourceClaim}
  optionalStatus: true
- target: {group: flowcontrol.apiserver.k8s.io, kind: "*"}
  optionalStatus: true
  # A FlowSchema whose priority level does not exist is ignored.
  conditions: {Dangling: fault}

# The API server enforces a policy whether or not the controller manager has checked its types.
- target: {group: admissionregistration.k8s.io, kind: ValidatingAdmissionPolicy}
  optionalStatus: true

- target: {group: certificates.k8s.io, kind: CertificateSigningRequest}
  conventions: true
  health:
  - {when: has(status.certificate), verdict: Healthy}

- target: {group: storage.k8s.io, kind: VolumeAttachment}
  conventions: true
  health:
  - {when: "status.?attached.orValue(false) && !has(status.detachError)", verdict: Healthy}

- target: {kind: ReplicationController}
  conventions: true
  health:
  - when: spec.?replicas.orValue(1) == 0 && status.?replicas.orValue(0) == 0 && has(status.observedGeneration)
    verdict: Healthy

fixtures:
- {apiVersion: networking.k8s.io/v1, kind: NetworkPolicy, cases: [{verdict: Healthy}]}
- {apiVersion: v1, kind: ServiceAccount, cases: [{verdict: Healthy}]}
- apiVersion: v1
  kind: Namespace
  cases:
  - {verdict: Healthy, status: {phase: Active}}
  - {verdict: Unknown, status: {phase: Terminating}}
  - {verdict: Failing, status: {phase: Terminating, conditions: [NamespaceDeletionContentFailure=True ContentDeletionFailed]}}
- apiVersion: v1
  kind: Node
  cases:
  - {verdict: Healthy, status: {conditions: [Ready=True KubeletReady, MemoryPressure=False, CorruptDockerOverlay2=False, FrequentKubeletRestart=False]}}
  - {verdict: Unknown, status: {conditions: [Ready=Unknown NodeStatusUnknown]}}
  - {verdict: Failing, status: {conditions: [Ready=True, DiskPressure=True KubeletHasDiskPressure]}}
- apiVersion: apiextensions.k8s.io/v1
  kind: CustomResourceDefinition
  cases:
  - {verdict: Healthy, status: {conditions: [NamesAccepted=True NoConflicts, Established=True InitialNamesAccepted]}}
  - {verdict: Unknown, status: {conditions: [NamesAccepted=True NoConflicts]}}
  - {verdict: Unknown, status: {conditions: [NamesAccepted=True NoConflicts, Established=False Installing]}}
  - {verdict: Failing, status: {conditions: [NamesAccepted=False PluralConflict, Established=False NotAccepted]}}
  - {verdict: Failing, status: {conditions: [Established=True, NonStructuralSchema=True Violations]}}
- apiVersion: apiregistration.k8s.io/v1
  kind: APIService
  cases:
  - {verdict: Healthy, status: {conditions: [Available=True Passed]}}
  - {verdict: Failing, status: {conditions: [Available=False MissingEndpoints]}}
- apiVersion: snapshot.storage.k8s.io/v1
  kind: VolumeSnapshot
  cases: &snapshots
  - {verdict: Healthy, status: {readyToUse: true}}
  - {verdict: Unknown, status: {readyToUse: false}}
  - {verdict: Failing, status: {readyToUse: false, error: {message: the driver refused}}}
- {apiVersion: snapshot.storage.k8s.io/v1, kind: VolumeSnapshotContent, cases: *snapshots}
- apiVersion: v1
  kind: ResourceQuota
  cases: [{verdict: Healthy}, {verdict: Healthy, status: {hard: {pods: "10"}, used: {pods: "10"}}}]
- apiVersion: resource.k8s.io/v1
  kind: ResourceClaim
  cases:
  - {verdict: Healthy}
  - {verdict: Failing, status: {devices: [{device: gpu-0, conditions: [Ready=False]}]}}
- apiVersion: flowcontrol.apiserver.k8s.io/v1
  kind: FlowSchema
  cases:
  - {verdict: Healthy, status: {conditions: [Dangling=False Found]}}
  - {verdict: Failing, status: {conditions: [Dangling=True NotFound]}}
- apiVersion: admissionregistration.k8s.io/v1
  kind: ValidatingAdmissionPolicy
  cases: [{verdict: Healthy}, {verdict: Healthy, status: {observedGeneration: 1, typeChecking: {}}}]
- apiVersion: certificates.k8s.io/v1
  kind: CertificateSigningRequest
  cases:
  - {verdict: Healthy, status: {certificate: LS0t, conditions: [Approved=True]}}
  - {verdict: Unknown, status: {conditions: [Approved=True]}}
  - {verdict: Failing, status: {conditions: [Denied=True]}}
- apiVersion: storage.k8s.io/v1
  kind: VolumeAttachment
  cases:
  - {verdict: Healthy, status: {attached: true}}
  - {verdict: Failing, status: {attached: false, attachError: {message: no such disk}}}
- apiVersion: v1
  kind: ReplicationController
  cases:
  - {verdict: Healthy, spec: {replicas: 2}, status: {replicas: 2, readyReplicas: 2, availableReplicas: 2}}
  - {verdict: Healthy, metadata: {generation: 1}, spec: {replicas: 0}, status: {replicas: 0, observedGeneration: 1}}
  - {verdict: Unknown, spec: {replicas: 2}, status: {replicas: 2, readyReplicas: 1}}
