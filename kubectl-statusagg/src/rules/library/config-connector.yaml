# Config Connector.
rules: []

fixtures:
- apiVersion: storage.cnrm.cloud.google.com/v1beta1
  kind: StorageBucket
  cases:
  - {verdict: Healthy, status: {conditions: [Ready=True UpToDate]}}
  - {verdict: Unknown, status: {conditions: [Ready=False Updating]}}
  - {verdict: Unknown, status: {conditions: [Ready=False DependencyNotReady]}}
  - {verdict: Failing, status: {conditions: [Ready=False UpdateFailed]}}
- apiVersion: core.cnrm.cloud.google.com/v1beta1
  kind: ConfigConnector
  cases:
  - {verdict: Healthy, status: {healthy: true}}
  - {verdict: Failing, status: {healthy: false, errors: [no such service account]}}
