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
