# Velero.
rules:
# Velero does not test one.
- target: {group: velero.io, kind: VolumeSnapshotLocation}
  optionalStatus: true

fixtures:
- apiVersion: velero.io/v1
  kind: Backup
  cases: &runs
  - {verdict: Healthy, status: {phase: Completed, warnings: 2}}
  - {verdict: Unknown, status: {phase: New}}
  - {verdict: Unknown, status: {phase: ReadyToStart}}
  - {verdict: Unknown, status: {phase: WaitingForPluginOperations}}
  - {verdict: Failing, status: {phase: PartiallyFailed, errors: 1}}
  - {verdict: Failing, status: {phase: FailedValidation, validationErrors: [no such location]}}
- {apiVersion: velero.io/v1, kind: Restore, cases: *runs}
- apiVersion: velero.io/v1
  kind: Schedule
  cases:
  - {verdict: Healthy, status: {phase: Enabled}}
  - {verdict: Failing, status: {phase: FailedValidation}}
- apiVersion: velero.io/v1
  kind: BackupStorageLocation
  cases:
  - {verdict: Healthy, status: {phase: Available}}
  - {verdict: Failing, status: {phase: Unavailable}}
- {apiVersion: velero.io/v1, kind: VolumeSnapshotLocation, cases: [{verdict: Healthy}]}
