# CloudNativePG.
rules:
- target: {group: postgresql.cnpg.io, kind: Cluster}
  # It is also False while a backup runs.
  conditions: {LastBackupSucceeded: info}
  conventions: true
  health:
  - when: conditions.?LastBackupSucceeded.reason.orValue('') == 'LastBackupFailed'
    verdict: Failing
    reason: LastBackupFailed
    message: "{conditions.LastBackupSucceeded.message}"
  - when: status.?phase.orValue('').startsWith('Cluster cannot')
    verdict: Failing
    reason: CannotProceed
    message: "{status.phase}: {status.phaseReason}"
  # Ready is False during each of these, though nothing has gone wrong.
  - when: >-
      status.?phase.orValue('').matches('^($|Setting up|Creating|Upgrading|Cluster upgrade delayed|Online upgrade|Switchover|Applying|Promoting|Waiting for|Primary instance is being)')
    verdict: Unknown
    reason: Progressing
    message: "{status.phase}"

- target: {group: postgresql.cnpg.io, kind: "*"}
  conventions: true
  health:
  # A Database, a Publication or a Subscription.
  - {when: "!status.?applied.orValue(true)", verdict: Failing, reason: NotApplied, message: "{status.message}"}
  # Older releases give a Pooler no phase.
  - when: kind == 'Pooler' && !has(status.phase) && status.?instances.orValue(0) == spec.?instances.orValue(1)
    verdict: Healthy

# Its status has times, and an error if there is one.
- target: {group: postgresql.cnpg.io, kind: ScheduledBackup}
  optionalStatus: true

fixtures:
- apiVersion: postgresql.cnpg.io/v1
  kind: Cluster
  cases:
  - {verdict: Healthy, spec: {instances: 3}, status: &well {phase: Cluster in healthy state, readyInstances: 3, conditions: [Ready=True ClusterIsReady]}}
  - {verdict: Unknown, status: {phase: Switchover in progress, conditions: [Ready=False ClusterIsNotReady]}}
  - {verdict: Unknown, status: {<<: *well, conditions: [Ready=True, ContinuousArchiving=False ContinuousArchivingFailing]}}
  - {verdict: Unknown, status: {conditions: [Ready=False ClusterIsNotReady]}}
  - {verdict: Unknown, status: {phase: Cluster upgrade delayed, conditions: [Ready=False ClusterIsNotReady]}}
  - {verdict: Healthy, status: {<<: *well, conditions: [Ready=True, LastBackupSucceeded=False BackupStarted]}}
  - {verdict: Failing, status: {<<: *well, conditions: [Ready=True, LastBackupSucceeded=False LastBackupFailed]}}
  - {verdict: Failing, status: {phase: Cluster is unrecoverable and needs manual intervention}}
  - {verdict: Failing, status: {phase: Failing over, conditions: [Ready=False ClusterIsNotReady]}}
  - {verdict: Failing, status: {phase: Cluster cannot proceed to reconciliation due to an unknown plugin being required}}
- apiVersion: postgresql.cnpg.io/v1
  kind: Backup
  cases:
  - {verdict: Healthy, status: {phase: completed}}
  - {verdict: Unknown, status: {phase: running}}
  - {verdict: Failing, status: {phase: failed}}
- apiVersion: postgresql.cnpg.io/v1
  kind: Database
  cases:
  - {verdict: Healthy, status: {applied: true}}
  - {verdict: Failing, status: {applied: false, message: no such role}}
- apiVersion: postgresql.cnpg.io/v1
  kind: Pooler
  cases:
  - {verdict: Healthy, status: {instances: 1}}
  - {verdict: Unknown, status: {instances: 1, phase: inactive}}
- apiVersion: postgresql.cnpg.io/v1
  kind: ScheduledBackup
  cases:
  - {verdict: Healthy, status: {lastCheckTime: "2026-01-01T00:00:00Z"}}
  - {verdict: Failing, status: {error: bad schedule}}
