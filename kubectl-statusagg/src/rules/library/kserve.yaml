# KServe.
rules: []

fixtures:
- apiVersion: serving.kserve.io/v1beta1
  kind: InferenceService
  cases:
  - {verdict: Healthy, status: {modelStatus: {transitionStatus: UpToDate}, conditions: [PredictorReady=True, Ready=True, Stopped=False]}}
  - {verdict: Unknown, status: {modelStatus: {transitionStatus: InProgress}, conditions: [Ready=True]}}
  - {verdict: Failing, status: {modelStatus: {transitionStatus: InvalidSpec}, conditions: [Ready=True]}}
