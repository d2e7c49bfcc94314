# Flux.
rules:
- target: {group: source.toolkit.fluxcd.io, kind: HelmRepository}
  conventions: true
  health:
  # No controller reconciles one of this type, so it never gets a status.
  - when: spec.?type.orValue('') == 'oci'
    verdict: Healthy

fixtures:
- apiVersion: source.toolkit.fluxcd.io/v1
  kind: HelmRepository
  cases:
  - {verdict: Healthy, spec: {type: oci}}
  - {verdict: Unknown}
  - {verdict: Failing, status: {conditions: [Ready=False IndexationFailed]}}
- apiVersion: source.toolkit.fluxcd.io/v1
  kind: GitRepository
  cases:
  - {verdict: Healthy, status: {conditions: [Ready=True Succeeded, ArtifactInStorage=True Succeeded]}}
  - {verdict: Unknown, status: {conditions: [Ready=True Succeeded, ArtifactOutdated=True NewRevision]}}
  - {verdict: Failing, status: {conditions: [Reconciling=True ProgressingWithRetry, Ready=False AuthenticationFailed]}}
- apiVersion: kustomize.toolkit.fluxcd.io/v1
  kind: Kustomization
  cases:
  - {verdict: Healthy, status: {lastAppliedRevision: a, lastAttemptedRevision: a, conditions: [Ready=True ReconciliationSucceeded]}}
  - {verdict: Unknown, status: {lastAppliedRevision: a, lastAttemptedRevision: b, conditions: [Ready=True ReconciliationSucceeded]}}
  - {verdict: Unknown, status: {conditions: [Ready=False DependencyNotReady]}}
  - {verdict: Failing, status: {conditions: [Ready=False BuildFailed]}}
- apiVersion: helm.toolkit.fluxcd.io/v2
  kind: HelmRelease
  cases:
  - {verdict: Healthy, metadata: {generation: 2}, status: {conditions: [Ready=True@2 UpgradeSucceeded, Released=True@1 UpgradeSucceeded]}}
  - {verdict: Failing, status: {conditions: [Stalled=True RetriesExceeded, Ready=False UpgradeFailed]}}
