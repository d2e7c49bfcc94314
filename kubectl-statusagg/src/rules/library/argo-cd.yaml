# Argo CD.
rules:
# Its conditions have no status: each is there only while it holds.
- target: {group: argoproj.io, kind: Application}
  health:
  - when: status.?conditions.orValue([]).exists(c, c.type.endsWith('Error'))
    verdict: Failing
    reason: ApplicationError
    message: "{status.conditions[].message}"
  - when: status.?health.?status.orValue('') == 'Degraded'
    verdict: Failing
    reason: Degraded
    message: "is Degraded: {status.health.message}"
  # A failed operation stays in the status after the application has become Synced in another way.
  - when: status.?sync.?status.orValue('') != 'Synced' && status.?operationState.?phase.orValue('') in ['Failed', 'Error']
    verdict: Failing
    reason: SyncFailed
    message: "its sync failed: {status.operationState.message}"
  - when: >-
      status.?health.?status.orValue('') == 'Healthy' && status.?sync.?status.orValue('') == 'Synced' &&
      !(status.?operationState.?phase.orValue('') in ['Running', 'Terminating'])
    verdict: Healthy
  - verdict: Unknown
    reason: Progressing
    message: "is {status.health.status} and {status.sync.status}"

fixtures:
- apiVersion: argoproj.io/v1alpha1
  kind: Application
  cases:
  - {verdict: Healthy, status: &well {health: {status: Healthy}, sync: {status: Synced}}}
  - {verdict: Healthy, status: {<<: *well, conditions: [{type: OrphanedResourceWarning}]}}
  - {verdict: Unknown, status: {<<: *well, sync: {status: OutOfSync}}}
  - {verdict: Unknown, status: {<<: *well, operationState: {phase: Running}}}
  - {verdict: Failing, status: {<<: *well, health: {status: Degraded}}}
  - {verdict: Failing, status: {<<: *well, sync: {status: OutOfSync}, operationState: {phase: Failed}}}
  - {verdict: Failing, status: {<<: *well, conditions: [{type: ComparisonError, message: no such path}]}}
- apiVersion: argoproj.io/v1alpha1
  kind: ApplicationSet
  cases:
  - {verdict: Healthy, status: {conditions: [ErrorOccurred=False, ParametersGenerated=True, ResourcesUpToDate=True]}}
  - {verdict: Unknown, status: {conditions: [ResourcesUpToDate=True, RolloutProgressing=True ApplicationSetModified]}}
  - {verdict: Failing, status: {conditions: [ErrorOccurred=True, ResourcesUpToDate=False]}}
