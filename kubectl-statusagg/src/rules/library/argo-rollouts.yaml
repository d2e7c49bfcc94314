# Argo Rollouts.
rules:
- target: {group: argoproj.io, kind: Rollout}
  # These are False throughout an update that goes well. A failure shows in Progressing and the phase.
  conditions: {Available: goal, Healthy: goal, Completed: goal}
  conventions: true
  health:
  # With a workloadRef, the template is a Deployment's, which has a generation of its own.
  - when: >-
      has(spec.workloadRef) && status.?workloadObservedGeneration.orValue('') !=
      metadata.?annotations[?'rollout.argoproj.io/workload-generation'].orValue('')
    verdict: Unknown
    reason: Pending
    message: its status is about an older spec of the workload that it refers to

# An Experiment's conditions do not tell how it ended.
- target: {group: argoproj.io, kind: Experiment}
  health:
  - when: status.?phase.orValue('') == 'Successful'
    verdict: Healthy
  - when: status.?phase.orValue('') in ['Failed', 'Error']
    verdict: Failing
    reason: ExperimentFailed
    message: "has failed: {status.message}"
  - verdict: Unknown
    reason: NotFinished
    message: "is {status.phase}"

fixtures:
- apiVersion: argoproj.io/v1alpha1
  kind: Rollout
  cases:
  - {verdict: Healthy, status: &done {phase: Healthy, conditions: [Available=True, Healthy=True, Progressing=True NewReplicaSetAvailable]}}
  - {verdict: Unknown, status: {phase: Paused, conditions: [Available=True, Healthy=False RolloutHealthy, Paused=True RolloutPaused]}}
  - {verdict: Unknown, status: {phase: Progressing, conditions: [Available=False, Progressing=True ReplicaSetUpdated]}}
  - {verdict: Failing, status: {conditions: [Available=True, Progressing=False RolloutAborted]}}
  - {verdict: Failing, status: {phase: Degraded, conditions: [Available=True, InvalidSpec=True InvalidSpec]}}
  - {verdict: Unknown, metadata: {generation: 2}, status: {<<: *done, observedGeneration: "1"}}
  - verdict: Unknown
    metadata: {annotations: {rollout.argoproj.io/workload-generation: "4"}}
    spec: {workloadRef: {name: shop}}
    status: {<<: *done, workloadObservedGeneration: "3"}
- apiVersion: argoproj.io/v1alpha1
  kind: Experiment
  cases:
  - {verdict: Healthy, status: {phase: Successful, conditions: [Running=False, Progressing=True]}}
  - {verdict: Unknown, status: {phase: Inconclusive}}
  - {verdict: Failing, status: {phase: Error}}
- apiVersion: argoproj.io/v1alpha1
  kind: AnalysisRun
  cases:
  - {verdict: Healthy, status: {phase: Successful}}
  - {verdict: Unknown, status: {phase: Running}}
  - {verdict: Failing, status: {phase: Failed}}
