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
      kind in ['Composition', 'DeploymentRuntimeConfig', 'ControllerConfig', 'EnvironmentConfig', 'ImageConfig', 'StoreConfig'] ||
      kind.endsWith('ProviderConfig') || kind.endsWith('ProviderConfigUsage')
    verdict: Healthy
  # A package that cannot be pulled is `UnpackingPackage` too, with the error as its message.
  - when: conditions.?Installed.reason.orValue('') == 'UnpackingPackage' && conditions.Installed.?message.orValue('').startsWith('cannot')
    verdict: Failing
    reason: CannotUnpack
    message: "{conditions.Installed.message}"
  # A package is unhealthy while its Deployment starts.
  - when: >-
      conditions.?Healthy.status.orValue('') == 'False' &&
      conditions.Healthy.?message.orValue('').matches('deployment (is unavailable|has no condition)')
    verdict: Unknown
    reason: Starting
    message: "{conditions.Healthy.message}"
  # Synced says only that the provider has asked for the resource.
  - when: has(spec.forProvider) && !has(conditions.Ready) && conditions.all(name, conditions[name].status != 'False')
    verdict: Unknown
    reason: Creating
    message: does not report Ready

- target: {group: "*.upbound.io", kind: "*"}
  conventions: true
  health: *health

- target: {group: ops.crossplane.io, kind: CronOperation}
  conditions: {Scheduling: goal}

- target: {group: ops.crossplane.io, kind: WatchOperation}
  conditions: {Watching: required}

fixtures:
- apiVersion: s3.aws.upbound.io/v1beta1
  kind: Bucket
  cases: &managed
  - {verdict: Healthy, spec: &spec {forProvider: {region: eu}}, status: {conditions: [Ready=True Available, Synced=True ReconcileSuccess]}}
  - {verdict: Unknown, spec: *spec, status: {conditions: [Synced=True ReconcileSuccess]}}
  - {verdict: Unknown, spec: *spec, status: {conditions: [Ready=False Creating, Synced=True ReconcileSuccess]}}
  - {verdict: Unknown, spec: *spec, status: {conditions: [Ready=True Available, Synced=False ReconcilePaused]}}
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
  - {verdict: Unknown, status: {conditions: [Installed=False UnpackingPackage]}}
  - {verdict: Unknown, status: {conditions: [Installed=True, Healthy=False UnhealthyPackageRevision provider package deployment is unavailable]}}
  - {verdict: Failing, status: {conditions: [Installed=False UnpackingPackage cannot unpack package]}}
  - {verdict: Failing, status: {conditions: [Installed=True ActivePackageRevision, Healthy=False UnhealthyPackageRevision]}}
- apiVersion: ops.crossplane.io/v1alpha1
  kind: CronOperation
  cases:
  - {verdict: Healthy, status: {conditions: [Synced=True, Scheduling=True ScheduleActive]}}
  - {verdict: Failing, status: {conditions: [Synced=False ReconcileError, Scheduling=False ScheduleInvalid]}}
- apiVersion: ops.crossplane.io/v1alpha1
  kind: WatchOperation
  cases:
  - {verdict: Healthy, status: {conditions: [Watching=True WatchActive]}}
  - {verdict: Failing, status: {conditions: [Watching=False WatchFailed]}}
