# The Prometheus operator.
rules: []

fixtures:
- apiVersion: monitoring.coreos.com/v1
  kind: Prometheus
  cases: &servers
  - {verdict: Healthy, spec: {replicas: 2}, status: {paused: false, availableReplicas: 2, conditions: [Available=True, Reconciled=True]}}
  - {verdict: Unknown, status: {conditions: [Available=Degraded SomePodsNotReady, Reconciled=True]}}
  - {verdict: Failing, status: {conditions: [Available=True, Reconciled=False ReconciliationFailed]}}
- {apiVersion: monitoring.coreos.com/v1, kind: Alertmanager, cases: *servers}
