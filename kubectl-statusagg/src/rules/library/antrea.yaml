# Antrea.
rules:
- target: {group: multicluster.crd.antrea.io, kind: ClusterSet}
  conventions: true
  health:
  # Ready is True for a set that no cluster has joined.
  - when: conditions.?Ready.status.orValue('') == 'True' && status.?readyClusters.orValue(0) == 0
    verdict: Unknown
    reason: NoReadyCluster
    message: has no cluster that is ready

fixtures:
- apiVersion: multicluster.crd.antrea.io/v1alpha2
  kind: ClusterSet
  cases:
  - {verdict: Healthy, status: {totalClusters: 1, readyClusters: 1, conditions: [Ready=True]}}
  - {verdict: Unknown, status: {totalClusters: 0, conditions: [Ready=True]}}
  - {verdict: Failing, status: {totalClusters: 2, readyClusters: 1, conditions: [Ready=False NoReadyCluster]}}
- apiVersion: crd.antrea.io/v1beta1
  kind: ClusterNetworkPolicy
  cases:
  - {verdict: Healthy, status: {phase: Realized, conditions: [Realizable=True]}}
  - {verdict: Unknown, status: {phase: Realizing, conditions: [Realizable=True]}}
  - {verdict: Failing, status: {phase: Failed, conditions: [RealizationFailure=True NetworkPolicyRealizationFailedOnNode]}}
