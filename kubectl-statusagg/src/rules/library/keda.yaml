# KEDA.
rules:
- target: {group: keda.sh, kind: "Scaled*"}
  conventions: true
  health:
  # Ready is Unknown, and stays so, while only some of the triggers work.
  - when: conditions.?Ready.reason.orValue('') == 'PartialTriggerError'
    verdict: Failing
    reason: PartialTriggerError
    message: "{conditions.Ready.message}"

fixtures:
- apiVersion: keda.sh/v1alpha1
  kind: ScaledObject
  cases: &scaled
  - {verdict: Healthy, status: {conditions: [Ready=True, Active=False ScalerNotActive, Fallback=False NoFallbackFound, Paused=Unknown]}}
  - {verdict: Unknown, status: {conditions: [Ready=True, Active=True, Fallback=True FallbackExists]}}
  - {verdict: Unknown, status: {conditions: [Ready=True, Paused=True ScaledObjectPaused]}}
  - {verdict: Failing, status: {conditions: [Ready=Unknown PartialTriggerError]}}
  - {verdict: Failing, status: {conditions: [Ready=False ScaledObjectCheckFailed]}}
- {apiVersion: keda.sh/v1alpha1, kind: ScaledJob, cases: *scaled}
