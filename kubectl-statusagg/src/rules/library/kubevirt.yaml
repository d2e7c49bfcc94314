# KubeVirt and its Containerized Data Importer.
rules:
- target: {group: kubevirt.io, kind: VirtualMachine}
  conditions: {RestartRequired: progress, ManualRecoveryRequired: fault}
  # Its observedGeneration is the one that the machine was started with, and neither moves while it is stopped.
  compareGenerations: false
  stale: >-
    status.?printableStatus.orValue('') == 'Running' && has(metadata.generation) &&
    status.?desiredGeneration.orValue(metadata.generation) != metadata.generation
  fields: {status.desiredGeneration: drop}
  conventions: true
  health:
  # Ready is False whenever the machine does not run, also where that is what was asked for.
  - when: >-
      status.?printableStatus.orValue('') == 'Stopped' && !has(conditions.Failure) &&
      !spec.?running.orValue(false) && spec.?runStrategy.orValue('') != 'Always'
    verdict: Healthy
  - when: >-
      status.?printableStatus.orValue('').matches('^(Stopped|Provisioning|Starting|Paused|Stopping|WaitingFor)') &&
      !has(conditions.Failure)
    verdict: Unknown
    reason: NotRunning
    message: "is {status.printableStatus}"
  - when: >-
      status.?printableStatus.orValue('') == 'Running' && !has(conditions.Failure) && has(status.desiredGeneration) &&
      status.?observedGeneration.orValue(0) != status.desiredGeneration
    verdict: Unknown
    reason: RestartRequired
    message: runs an older spec

- target: {group: kubevirt.io, kind: VirtualMachineInstance}
  conventions: true
  health:
  - when: status.?phase.orValue('') == 'Succeeded'
    verdict: Healthy
  - when: >-
      status.?phase.orValue('') in ['Pending', 'Scheduling', 'Scheduled'] &&
      conditions.?Synchronized.status.orValue('') != 'False'
    verdict: Unknown
    reason: Starting
    message: "is {status.phase}"

# Ready is False until the import ends, and the phase stays as it is while one is retried.
- target: {group: cdi.kubevirt.io, kind: DataVolume}
  health:
  - when: status.?phase.orValue('') == 'Succeeded'
    verdict: Healthy
  - when: status.?phase.orValue('') == 'Failed' || conditions.?Running.reason.orValue('').matches('Err|Failed|BackOff')
    verdict: Failing
    reason: ImportFailed
    message: "{conditions.Running.message}"
  - verdict: Unknown
    reason: NotPopulated
    message: "is {status.phase}"

fixtures:
- apiVersion: kubevirt.io/v1
  kind: VirtualMachine
  cases:
  - {verdict: Healthy, spec: {runStrategy: Always}, status: {printableStatus: Running, ready: true, conditions: [Ready=True, LiveMigratable=False DisksNotLiveMigratable]}}
  - {verdict: Healthy, spec: {runStrategy: Halted}, status: &stopped {printableStatus: Stopped, conditions: [Ready=False VMINotExists]}}
  - {verdict: Healthy, metadata: &third {generation: 3}, spec: {runStrategy: Halted}, status: {<<: *stopped, observedGeneration: 2, desiredGeneration: 2}}
  - {verdict: Healthy, metadata: *third, status: &running {printableStatus: Running, observedGeneration: 3, desiredGeneration: 3, conditions: [Ready=True]}}
  - {verdict: Unknown, metadata: *third, status: {<<: *running, observedGeneration: 2}}
  - {verdict: Unknown, metadata: *third, status: {<<: *running, observedGeneration: 2, desiredGeneration: 2}}
  - {verdict: Failing, metadata: *third, status: {printableStatus: ErrorPvcNotFound, observedGeneration: 2, desiredGeneration: 2, conditions: [Ready=False]}}
  - {verdict: Unknown, spec: {runStrategy: Always}, status: *stopped}
  - {verdict: Unknown, status: {printableStatus: Running, conditions: [Ready=True, RestartRequired=True]}}
  - {verdict: Failing, status: {printableStatus: ErrorUnschedulable, conditions: [Ready=False GuestNotRunning]}}
- apiVersion: kubevirt.io/v1
  kind: VirtualMachineInstance
  cases:
  - {verdict: Healthy, status: {phase: Running, conditions: [Ready=True]}}
  - {verdict: Unknown, status: {phase: Scheduling, conditions: [Ready=False GuestNotRunning]}}
  - {verdict: Failing, status: {phase: Failed, conditions: [Ready=False GuestNotRunning]}}
- apiVersion: cdi.kubevirt.io/v1beta1
  kind: DataVolume
  cases:
  - {verdict: Healthy, status: {phase: Succeeded, conditions: [Ready=True, Running=False Completed]}}
  - {verdict: Unknown, status: {phase: ImportInProgress, conditions: [Ready=False TransferRunning, Running=True]}}
  - {verdict: Failing, status: {phase: ImportInProgress, conditions: [Ready=False, Running=False Error]}}
