# CloudNativePG.
rules:
- target: {group: postgresql.cnpg.io, kind: Cluster}
  conventions: true
  health:
  - when: status.?phase.orValue('').startsWith('Cluster cannot')
    verdict: Failing
    reason: CannotProceed
    message: "{status.phase}: {status.phaseReason}"
  # Ready is False during each of these, though nothing has gone wrong.
  - when: >-
      status.?phase.orValue('').matches('^(Setting up|Creating|Upgrading|Online upgrade|Switchover|Applying|Promoting|Waiting for|Primary instance is being)')
    verdict: Unknown
    reason: Progressing
    message: "{status.phase}"

fixtures:
- apiVersion: postgresql.cnpg.io/v1
  kind: Cluster
  cases:
  - {verdict: Healthy, spec: {instances: 3}, status: &well {phase: Cluster in healthy state, readyInstances: 3, conditions: [Ready=True ClusterIsReady]}}
  - {verdict: Unknown, status: {phase: Switchover in progress, conditions: [Ready=False ClusterIsNotReady]}}
  - {verdict: Unknown, status: {<<: *well, conditions: [Ready=True, ContinuousArchiving=False ContinuousArchivingFailing]}}
  - {verdict: Failing, status: {phase: Failing over, conditions: [Ready=False ClusterIsNotReady]}}
  - {verdict: Failing, status: {phase: Cluster cannot proceed to reconciliation due to an unknown plugin being required}}
- apiVersion: postgresql.cnpg.io/v1
  kind: Backup
  cases:
  - {verdict: Healthy, status: {phase: completed}}
  - {verdict: Unknown, status: {phase: running}}
  - {verdict: Failing, status: {phase: failed}}
