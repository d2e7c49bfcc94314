# KEDA.
rules:
- target: {group: keda.sh, kind: "Scaled*"}
  # It falls back only after a trigger has failed several times in a row.
  conditions: {Fallback: fault}
  conventions: true
  health:
  # Ready is Unknown, and stays so, while only some of the triggers work.
  - when: conditions.?Ready.reason.orValue('') == 'PartialTriggerError'
    verdict: Failing
    reason: PartialTriggerError
    message: "{conditions.Ready.message}"

# Its status only names the objects that use it.
- target: {group: keda.sh, kind: "*TriggerAuthentication"}
  optionalStatus: true

fixtures:
- apiVersion: keda.sh/v1alpha1
  kind: ScaledObject
  cases: &scaled
  - {verdict: Healthy, status: {conditions: [Ready=True, Active=False ScalerNotActive, Fallback=False NoFallbackFound, Paused=Unknown]}}
  - {verdict: Failing, status: {conditions: [Ready=True, Active=True, Fallback=True FallbackExists]}}
  - {verdict: Unknown, status: {conditions: [Ready=True, Paused=True ScaledObjectPaused]}}
  - {verdict: Unknown, status: {conditions: [Ready=True, HPAActive=False HPAMetricsUnavailable]}}
  - {verdict: Healthy, status: {conditions: [Ready=True, HPAActive=False ScalingDisabled]}}
  - {verdict: Failing, status: {conditions: [Ready=Unknown PartialTriggerError]}}
  - {verdict: Failing, status: {conditions: [Ready=False ScaledObjectCheckFailed]}}
- {apiVersion: keda.sh/v1alpha1, kind: ScaledJob, cases: *scaled}
- {apiVersion: keda.sh/v1alpha1, kind: TriggerAuthentication, cases: [{verdict: Healthy}, {verdict: Healthy, status: {scaledobjects: shop}}]}
