# The Operator Lifecycle Manager.
rules:
- target: {group: operators.coreos.com, kind: Subscription}
  conditions: {ResolutionFailed: fault, InstallPlanFailed: fault, BundleUnpackFailed: fault}
  health:
  - when: >-
      status.?state.orValue('') == 'UpgradeFailed' ||
      conditions.exists(name, name.endsWith('Failed') && conditions[name].status == 'True')
    verdict: Failing
    reason: InstallFailed
    message: "{conditions.ResolutionFailed.message} {conditions.InstallPlanFailed.message} {conditions.BundleUnpackFailed.message}"
  # Its state stays as it was, though it can get no update.
  - when: conditions.?CatalogSourcesUnhealthy.status.orValue('') == 'True'
    verdict: Failing
    reason: CatalogSourcesUnhealthy
    message: "{conditions.CatalogSourcesUnhealthy.message}"
  - when: conditions.?InstallPlanMissing.status.orValue('') == 'True' && status.?state.orValue('') != 'AtLatestKnown'
    verdict: Failing
    reason: InstallPlanMissing
    message: its install plan is gone
  # With manual approval, an installed operator is meant to stay as it is until someone approves.
  - when: >-
      has(status.installedCSV) && (status.?state.orValue('') == 'AtLatestKnown' ||
      conditions.?InstallPlanPending.reason.orValue('') == 'RequiresApproval')
    verdict: Healthy
  - verdict: Unknown
    reason: NotInstalled
    message: "has not installed its latest version: {status.state}"

# Its `conditions` are a history of phases, and InstallReady is a step before Installing.
- target: {group: operators.coreos.com, kind: ClusterServiceVersion}
  health:
  - when: status.?phase.orValue('') == 'Succeeded'
    verdict: Healthy
  - when: status.?phase.orValue('') == 'Failed'
    verdict: Failing
    reason: InstallFailed
    message: "{status.reason}: {status.message}"
  - verdict: Unknown
    reason: NotInstalled
    message: "is {status.phase}"

# It has a condition only while something is wrong.
- target: {group: operators.coreos.com, kind: OperatorGroup}
  health:
  - when: conditions.exists(name, conditions[name].status == 'True')
    verdict: Failing
    reason: NotUsable
    message: "{status.conditions[].message}"

fixtures:
- apiVersion: operators.coreos.com/v1alpha1
  kind: Subscription
  cases:
  - {verdict: Healthy, status: {state: AtLatestKnown, installedCSV: a.v1, conditions: [CatalogSourcesUnhealthy=False]}}
  - {verdict: Healthy, status: {state: UpgradePending, installedCSV: a.v1, conditions: [InstallPlanPending=True RequiresApproval]}}
  - {verdict: Unknown, status: {state: UpgradePending, conditions: [InstallPlanPending=True RequiresApproval]}}
  - {verdict: Failing, status: {conditions: [ResolutionFailed=True ConstraintsNotSatisfiable]}}
  - {verdict: Failing, status: {state: AtLatestKnown, installedCSV: a.v1, conditions: [CatalogSourcesUnhealthy=True UnhealthyCatalogSourceFound]}}
  - {verdict: Failing, status: {state: UpgradePending, conditions: [InstallPlanMissing=True ReferencedInstallPlanNotFound]}}
- apiVersion: operators.coreos.com/v1alpha1
  kind: ClusterServiceVersion
  cases:
  - {verdict: Healthy, status: {phase: Succeeded}}
  - {verdict: Unknown, status: {phase: InstallReady}}
  - {verdict: Failing, status: {phase: Failed}}
- apiVersion: operators.coreos.com/v1alpha1
  kind: CatalogSource
  cases:
  - {verdict: Healthy, status: {connectionState: {lastObservedState: READY}}}
  - {verdict: Failing, status: {connectionState: {lastObservedState: TRANSIENT_FAILURE}}}
- apiVersion: operators.coreos.com/v1
  kind: OperatorGroup
  cases:
  - {verdict: Healthy, status: {namespaces: [shop]}}
  - {verdict: Failing, status: {namespaces: [shop], conditions: [MultipleOperatorGroup=True MultipleOperatorGroupsFound]}}
