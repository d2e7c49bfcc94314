# Flux.
rules:
- target: {group: source.toolkit.fluxcd.io, kind: HelmRepository}
  conventions: true
  health:
  # No controller reconciles one of this type, so it never gets a status.
  - when: spec.?type.orValue('') == 'oci'
    verdict: Healthy

- target: {group: kustomize.toolkit.fluxcd.io, kind: Kustomization}
  conventions: true
  health:
  # Its source is there, and has not been fetched yet.
  - when: conditions.?Ready.reason.orValue('') == 'ArtifactFailed' && conditions.Ready.?message.orValue('').startsWith('Source ')
    verdict: Unknown
    reason: SourceNotReady
    message: "{conditions.Ready.message}"

# Ready includes the result of the tests, unless the spec says to ignore their failures.
- target: {group: helm.toolkit.fluxcd.io, kind: HelmRelease}
  conditions: {TestSuccess: info}

# These have had no status since v1beta3.
- target: {group: notification.toolkit.fluxcd.io, kind: Alert}
  optionalStatus: true
- target: {group: notification.toolkit.fluxcd.io, kind: Provider}
  optionalStatus: true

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
  - {verdict: Unknown, status: {conditions: [Ready=False ArtifactFailed Source artifact not found]}}
  - {verdict: Unknown, status: {conditions: [Ready=False HealthCheckCanceled]}}
  - {verdict: Failing, metadata: {generation: 1}, status: {observedGeneration: -1, conditions: [Ready=False@1 BuildFailed]}}
  - {verdict: Failing, metadata: {generation: 2}, status: {observedGeneration: 1, conditions: [Healthy=True@1 Succeeded, Ready=False@2 BuildFailed]}}
  - {verdict: Unknown, metadata: {generation: 2}, status: {observedGeneration: -1, conditions: [Ready=False@1 BuildFailed]}}
  - {verdict: Unknown, metadata: {generation: 2}, status: {observedGeneration: 1, conditions: [Ready=True@2 Succeeded]}}
- apiVersion: helm.toolkit.fluxcd.io/v2
  kind: HelmRelease
  cases:
  - {verdict: Healthy, metadata: {generation: 2}, status: {conditions: [Ready=True@2 UpgradeSucceeded, Released=True@1 UpgradeSucceeded]}}
  - {verdict: Failing, status: {conditions: [Stalled=True RetriesExceeded, Ready=False UpgradeFailed]}}
  - {verdict: Healthy, spec: {test: {ignoreFailures: true}}, status: {conditions: [Ready=True UpgradeSucceeded, TestSuccess=False TestFailed]}}
  - {verdict: Failing, status: {conditions: [Ready=False TestFailed, Released=True UpgradeSucceeded, TestSuccess=False TestFailed]}}
  - {verdict: Failing, status: {conditions: [Ready=False RollbackSucceeded, Released=False UpgradeFailed, Remediated=True RollbackSucceeded]}}
  - {verdict: Unknown, status: {conditions: [Reconciling=True Progressing, Ready=False SourceNotReady]}}
- {apiVersion: notification.toolkit.fluxcd.io/v1beta3, kind: Alert, cases: [{verdict: Healthy}]}
- {apiVersion: notification.toolkit.fluxcd.io/v1beta3, kind: Provider, cases: [{verdict: Healthy}]}
