# Argo Workflows.
rules:
# It has a condition only while something is wrong.
- target: {group: argoproj.io, kind: CronWorkflow}
  health:
  - when: "['SpecError', 'SubmissionError'].exists(fault, conditions[?fault].status.orValue('') == 'True')"
    verdict: Failing
    reason: CannotSubmit
    message: "{conditions.SpecError.message} {conditions.SubmissionError.message}"
  - verdict: Healthy
  conditions: {SpecError: fault, SubmissionError: fault}

fixtures:
- apiVersion: argoproj.io/v1alpha1
  kind: CronWorkflow
  cases:
  - {verdict: Healthy}
  - {verdict: Healthy, status: {lastScheduledTime: "2026-01-01T00:00:00Z"}}
  - {verdict: Failing, status: {conditions: [SubmissionError=True]}}
- apiVersion: argoproj.io/v1alpha1
  kind: Workflow
  cases:
  - {verdict: Healthy, status: {phase: Succeeded, conditions: [PodRunning=False, Completed=True]}}
  - {verdict: Unknown, status: {phase: Running, conditions: [PodRunning=True]}}
  - {verdict: Failing, status: {phase: Failed, conditions: [PodRunning=False, Completed=True]}}
