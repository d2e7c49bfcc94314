# The External Secrets Operator.
rules:
- target: {group: external-secrets.io, kind: ExternalSecret}
  # The version starts with the generation that was last synced. Two settings never sync a second time.
  stale: &stale >-
    conditions.?Ready.status.orValue('') == 'True' && has(status.syncedResourceVersion) && has(metadata.generation) &&
    !status.syncedResourceVersion.startsWith(string(metadata.generation) + '-') &&
    spec.?refreshPolicy.orValue('') != 'CreatedOnce' && (kind == 'PushSecret' ||
    spec.?refreshPolicy.orValue('') == 'OnChange' || !(spec.?refreshInterval.orValue('') in ['0', '0s', '0m', '0h']))
  fields: &fields {status.syncedResourceVersion: drop}

- target: {group: external-secrets.io, kind: PushSecret}
  stale: *stale
  fields: *fields

# It says that the secret could not be made in some of the namespaces.
- target: {group: external-secrets.io, kind: ClusterExternalSecret}
  conditions: {PartiallyReady: fault}

fixtures:
- apiVersion: external-secrets.io/v1
  kind: ExternalSecret
  cases:
  - {verdict: Healthy, status: {conditions: [Ready=True SecretSynced]}}
  - {verdict: Failing, status: {conditions: [Ready=False SecretSyncedError]}}
  - {verdict: Healthy, metadata: {generation: 1}, status: &first {syncedResourceVersion: 1-5d41, conditions: [Ready=True SecretSynced]}}
  - {verdict: Unknown, metadata: {generation: 12}, status: *first}
  - {verdict: Healthy, metadata: {generation: 2}, spec: {refreshPolicy: CreatedOnce}, status: *first}
  - {verdict: Healthy, metadata: {generation: 2}, spec: {refreshInterval: 0s}, status: *first}
  - {verdict: Failing, metadata: {generation: 2}, status: {<<: *first, conditions: [Ready=False SecretSyncedError]}}
- apiVersion: external-secrets.io/v1
  kind: SecretStore
  cases:
  - {verdict: Healthy, status: {capabilities: ReadOnly, conditions: [Ready=True Valid]}}
  - {verdict: Failing, status: {conditions: [Ready=False InvalidProviderConfig]}}
- apiVersion: external-secrets.io/v1beta1
  kind: ClusterExternalSecret
  cases:
  - {verdict: Healthy, status: {conditions: [Ready=True]}}
  - {verdict: Failing, status: {conditions: [PartiallyReady=True]}}
  - {verdict: Failing, status: {conditions: [NotReady=True]}}
- apiVersion: external-secrets.io/v1alpha1
  kind: PushSecret
  cases:
  - {verdict: Healthy, metadata: {generation: 1}, status: *first}
  - {verdict: Unknown, metadata: {generation: 2}, status: *first}
