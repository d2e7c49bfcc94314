# Contour.
rules: []

fixtures:
- apiVersion: projectcontour.io/v1
  kind: HTTPProxy
  cases:
  - {verdict: Healthy, status: {currentStatus: valid, conditions: [Valid=True Valid]}}
  - {verdict: Unknown, status: {currentStatus: NotReconciled}}
  - {verdict: Failing, status: {currentStatus: invalid, conditions: [Valid=False ErrorPresent]}}
