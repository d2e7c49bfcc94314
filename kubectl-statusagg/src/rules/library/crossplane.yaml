# Crossplane, and the providers of Upbound.
rules:
- target: {group: "*.crossplane.io", kind: "*"}
  conventions: true
  health: &health
  # A provider's configuration has at most a count of its users, but for a few that test their credentials.
  - when: kind.endsWith('ProviderConfig') && conditions.exists(name, conditions[name].status == 'False')
    verdict: Failing
    reason: NotUsable
    message: "{status.conditions[].message}"
  # These are configuration, which no controller reports on.
  - when: >-
      kind in ['Composition', 'DeploymentRuntimeConfig', 'ControllerConfig', 'EnvironmentConfig', 'ImageConfig'] ||
      kind.endsWith('ProviderConfig') || kind.endsWith('ProviderConfigUsage')
    verdict: Healthy
  # Synced says only that the provider has asked for the resource.
  - when: has(spec.forProvider) && !has(conditions.Ready) && conditions.all(name, conditions[name].status != 'False')
    verdict: Unknown
    reason: Creating
    message: does not report Ready

- target: {group: "*.upbound.io", kind: "*"}
  conventions: true
  health: *health

fixtures:
- apiVersion: s3.aws.upbound.io/v1beta1
  kind: Bucket
  cases: &managed
  - {verdict: Healthy, spec: &spec {forProvider: {region: eu}}, status: {conditions: [Ready=True Available, Synced=True ReconcileSuccess]}}
  - {verdict: Unknown, spec: *spec, status: {conditions: [Synced=True ReconcileSuccess]}}
  - {verdict: Unknown, spec: *spec, status: {conditions: [Ready=False Creating, Synced=True ReconcileSuccess]}}
  - {verdict: Failing, spec: *spec, status: {conditions: [Synced=False ReconcileError]}}
  - {verdict: Failing, spec: *spec, status: {conditions: [Ready=True Available, Synced=True, LastAsyncOperation=False ApplyFailure]}}
- {apiVersion: iam.aws.crossplane.io/v1beta1, kind: Role, cases: *managed}
- apiVersion: aws.upbound.io/v1beta1
  kind: ProviderConfig
  cases:
  - {verdict: Healthy}
  - {verdict: Healthy, status: {users: 3}}
- apiVersion: apiextensions.crossplane.io/v1
  kind: Composition
  cases:
  - {verdict: Healthy}
- apiVersion: pkg.crossplane.io/v1
  kind: Provider
  cases:
  - {verdict: Healthy, status: {conditions: [Installed=True ActivePackageRevision, Healthy=True HealthyPackageRevision]}}
  - {verdict: Failing, status: {conditions: [Installed=True ActivePackageRevision, Healthy=False UnhealthyPackageRevision]}}
