# Kyverno.
rules: []

fixtures:
- apiVersion: kyverno.io/v1
  kind: ClusterPolicy
  cases: &policies
  - {verdict: Healthy, status: {validatingadmissionpolicy: {generated: false}, conditions: [Ready=True Succeeded]}}
  - {verdict: Failing, status: {conditions: [Ready=False Failed]}}
- {apiVersion: kyverno.io/v1, kind: Policy, cases: *policies}
- apiVersion: policies.kyverno.io/v1alpha1
  kind: ValidatingPolicy
  cases:
  - {verdict: Healthy, status: {generated: false, conditionStatus: {ready: true, conditions: [WebhookConfigured=True Succeeded]}}}
  - {verdict: Unknown, status: {conditionStatus: {ready: false}}}
