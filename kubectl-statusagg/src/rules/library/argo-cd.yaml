# Argo CD.
rules:
# Its conditions have no status: each is there only while it holds.
- target: {group: argoproj.io, kind: Application}
  # It has no generation, and records the sources that it last compared.
  stale: >-
    has(status.sync) && has(status.sync.comparedTo) && [status.sync.comparedTo].exists(seen,
    size(spec.?sources.orValue([])) > 0 ? !same(spec.sources, seen.?sources.orValue([])) :
    has(spec.source) && !same(spec.source, seen.?source.orValue({})))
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

# Its status only lists tokens.
- target: {group: argoproj.io, kind: AppProject}
  optionalStatus: true

fixtures:
- apiVersion: argoproj.io/v1alpha1
  kind: Application
  cases:
  - {verdict: Healthy, status: &well {health: {status: Healthy}, sync: {status: Synced}}}
  - {verdict: Healthy, status: {<<: *well, conditions: [{type: OrphanedResourceWarning}]}}
  - {verdict: Unknown, status: {<<: *well, sync: {status: OutOfSync}}}
  - verdict: Healthy
    spec: {source: {targetRevision: v1, directory: {recurse: false}}}
    status: &v1 {<<: *well, sync: {status: Synced, comparedTo: {source: {targetRevision: v1}}}}
  - {verdict: Unknown, spec: {source: {targetRevision: v2}}, status: *v1}
  - {verdict: Unknown, spec: {source: {targetRevision: v1, helm: {values: "a: 1"}}}, status: *v1}
  - {verdict: Unknown, spec: {source: {targetRevision: v2}}, status: {<<: *v1, health: {status: Degraded}}}
  - verdict: Healthy
    spec: {sources: [{targetRevision: v1}]}
    status: &several {<<: *well, sync: {status: Synced, comparedTo: {source: {repoURL: ""}, sources: [{targetRevision: v1}]}}}
  - {verdict: Unknown, spec: {sources: [{targetRevision: v2}]}, status: *several}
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
- apiVersion: argoproj.io/v1alpha1
  kind: AppProject
  cases:
  - {verdict: Healthy}
  - {verdict: Healthy, status: {jwtTokensByRole: {ci: {items: [{iat: 1}]}}}}
