# Kyma's lifecycle manager and modules.
rules: []

fixtures:
- apiVersion: operator.kyma-project.io/v1beta2
  kind: Kyma
  cases: &states
  - {verdict: Healthy, status: {state: Ready, conditions: [Modules=True Ready]}}
  - {verdict: Unknown, status: {state: Processing, conditions: [Modules=False Ready]}}
  - {verdict: Unknown, status: {state: Warning}}
  - {verdict: Failing, status: {state: Error}}
- {apiVersion: operator.kyma-project.io/v1beta2, kind: Manifest, cases: *states}
