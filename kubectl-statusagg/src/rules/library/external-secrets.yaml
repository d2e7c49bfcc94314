# The External Secrets Operator.
rules: []

fixtures:
- apiVersion: external-secrets.io/v1
  kind: ExternalSecret
  cases:
  - {verdict: Healthy, status: {conditions: [Ready=True SecretSynced]}}
  - {verdict: Failing, status: {conditions: [Ready=False SecretSyncedError]}}
- apiVersion: external-secrets.io/v1
  kind: SecretStore
  cases:
  - {verdict: Healthy, status: {capabilities: ReadOnly, conditions: [Ready=True Valid]}}
  - {verdict: Failing, status: {conditions: [Ready=False InvalidProviderConfig]}}
- apiVersion: external-secrets.io/v1beta1
  kind: ClusterExternalSecret
  cases:
  - {verdict: Healthy, status: {conditions: [Ready=True]}}
  - {verdict: Unknown, status: {conditions: [PartiallyReady=True]}}
  - {verdict: Failing, status: {conditions: [NotReady=True]}}
