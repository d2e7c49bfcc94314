# Karmada.
rules:
# The health of the copies is in `aggregatedStatus`, and no condition sums it up.
- target: {group: work.karmada.io, kind: "*ResourceBinding"}
  conditions: {Scheduled: optional, FullyApplied: optional}
  health:
  - when: status.?schedulerObservedGeneration.orValue(0) < metadata.?generation.orValue(0) && !has(status.aggregatedStatus)
    verdict: Unknown
    reason: Pending
    message: has not been scheduled at its present spec
  - when: conditions.?Scheduled.status.orValue('') == 'False'
    verdict: Failing
    reason: NotScheduled
    message: "{conditions.Scheduled.message}"
  - when: >-
      status.?aggregatedStatus.orValue([]).exists(copy,
      copy.?health.orValue('') == 'Unhealthy' || copy.?appliedMessage.orValue('') != '' || !copy.?applied.orValue(true))
    verdict: Failing
    reason: CopyNotHealthy
    message: a copy is not applied, or is not healthy
  - when: >-
      conditions.?FullyApplied.status.orValue('') == 'True' &&
      status.?schedulerObservedGeneration.orValue(0) >= metadata.?generation.orValue(0) &&
      status.?aggregatedStatus.orValue([]).all(copy, copy.?health.orValue('') == 'Healthy')
    verdict: Healthy
  - verdict: Unknown
    reason: Pending
    message: not every copy is known to be applied and healthy

# Dispatching is True for as long as the work is not suspended.
- target: {group: work.karmada.io, kind: Work}
  conditions: {Dispatching: goal}

fixtures:
- apiVersion: work.karmada.io/v1alpha2
  kind: ResourceBinding
  cases: &bindings
  - {verdict: Healthy, status: &applied {aggregatedStatus: [{applied: true, health: Healthy}], conditions: [Scheduled=True, FullyApplied=True]}}
  - {verdict: Unknown, status: {<<: *applied, aggregatedStatus: [{applied: true, health: Unknown}]}}
  - {verdict: Unknown, metadata: {generation: 3}, status: {<<: *applied, schedulerObservedGeneration: 2}}
  - {verdict: Failing, status: {<<: *applied, aggregatedStatus: [{applied: true, health: Unhealthy}]}}
  - {verdict: Failing, status: {conditions: [Scheduled=False NoClusterFit]}}
- {apiVersion: work.karmada.io/v1alpha2, kind: ClusterResourceBinding, cases: *bindings}
- apiVersion: work.karmada.io/v1alpha1
  kind: Work
  cases:
  - {verdict: Healthy, status: {manifestStatuses: [{health: Healthy}], conditions: [Applied=True, Dispatching=True]}}
  - {verdict: Unknown, status: {manifestStatuses: [{health: Unhealthy}], conditions: [Applied=True, Dispatching=True]}}
  - {verdict: Unknown, status: {conditions: [Applied=True, Dispatching=False SuspendDispatching]}}
  - {verdict: Failing, status: {conditions: [Applied=False AppliedFailed, Dispatching=True]}}
- apiVersion: cluster.karmada.io/v1alpha1
  kind: Cluster
  cases:
  - {verdict: Healthy, status: {conditions: [Ready=True ClusterReady, CompleteAPIEnablements=True Complete]}}
  - {verdict: Failing, status: {conditions: [Ready=False ClusterNotReachable]}}
