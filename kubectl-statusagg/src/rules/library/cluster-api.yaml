# Cluster API.
rules:
- target: {group: "*cluster.x-k8s.io", kind: "*"}
  conventions: true
  health:
  # In v1beta2, conditions have no severity, and are False while something is made, scaled or upgraded.
  # The probes of a cluster fail until its control plane is up.
  - when: >-
      (status.?phase.orValue('').matches('^(Pending|Provisioning|Scaling|Updating)') ||
      (kind == 'Machine' && status.?phase.orValue('') == 'Provisioned' && has(conditions.NodeHealthy)) ||
      status.?conditions.orValue([]).exists(c, c.?status.orValue('') == 'True' ?
      c.?type.orValue('') in ['RollingOut', 'ScalingUp', 'ScalingDown', 'Remediating', 'Updating'] :
      c.?reason.orValue('') in ['NotInitialized', 'NotProvisioned', 'NotUpToDate', 'ClusterCreating', 'ClusterUpgrading'] ||
      c.?reason.orValue('').endsWith('UpgradePending'))) &&
      !has(status.failureMessage) && status.?phase.orValue('') != 'Failed' &&
      !status.?conditions.orValue([]).exists(c, c.?severity.orValue('') == 'Error' ||
      (!(c.?reason.orValue('') in ['ProbeFailed', 'InspectionFailed']) &&
      ['Error', 'Failed'].exists(word, c.?reason.orValue('').contains(word))))
    verdict: Unknown
    reason: Progressing
    message: "is being made or changed: {conditions.Available.message}"

# A template has at most a capacity in its status.
- target: {group: "*cluster.x-k8s.io", kind: "*Template"}
  optionalStatus: true

- target: {group: cluster.x-k8s.io, kind: MachineHealthCheck}
  conditions: {RemediationAllowed: required}
  conventions: true
  health:
  - when: >-
      conditions.?RemediationAllowed.status.orValue('') == 'True' &&
      status.?currentHealthy.orValue(0) < status.?expectedMachines.orValue(0)
    verdict: Unknown
    reason: MachinesNotHealthy
    message: "not all of its {status.expectedMachines} machines are healthy"

fixtures:
- apiVersion: cluster.x-k8s.io/v1beta2
  kind: Cluster
  cases: &clusters
  - {verdict: Healthy, status: {phase: Provisioned, conditions: [Available=True, RollingOut=False NotRollingOut, ScalingUp=False, Paused=False NotPaused]}}
  - {verdict: Unknown, status: {phase: Provisioned, conditions: [Available=True, RollingOut=True RollingOut]}}
  - {verdict: Unknown, status: {phase: Provisioned, conditions: [Available=True, ScalingUp=True]}}
  - {verdict: Unknown, status: {phase: Provisioning, conditions: [Available=False NotAvailable]}}
  - {verdict: Unknown, status: {phase: Provisioning, conditions: [Available=False NotAvailable, RemoteConnectionProbe=False ProbeFailed]}}
  - {verdict: Unknown, status: {phase: Provisioned, conditions: [Available=False NotAvailable, ControlPlaneInitialized=False NotInitialized]}}
  - {verdict: Unknown, status: {phase: Provisioned, conditions: [Available=True, RollingOut=True RollingOut, WorkerMachinesUpToDate=False NotUpToDate]}}
  - {verdict: Unknown, status: {phase: Provisioned, conditions: [Available=True, TopologyReconciled=False ClusterUpgrading]}}
  - {verdict: Unknown, status: {phase: Provisioned, conditions: [Ready=True], v1beta2: {conditions: [Available=False NotAvailable]}}}
  - {verdict: Failing, status: {phase: Provisioned, conditions: [RollingOut=True RollingOut, TopologyReconciled=False ReconcileFailed]}}
  - {verdict: Failing, status: {phase: Provisioning, conditions: [Available=False InternalError]}}
  - {verdict: Failing, status: {phase: Provisioned, conditions: [Available=False NotAvailable]}}
- {apiVersion: cluster.x-k8s.io/v1beta2, kind: Machine, cases: *clusters}
- apiVersion: cluster.x-k8s.io/v1beta2
  kind: Machine
  cases:
  - {verdict: Unknown, status: {phase: Provisioned, conditions: [Ready=False NotReady, NodeHealthy=False NodeDoesNotExist]}}
  - {verdict: Failing, status: {phase: Running, conditions: [Ready=False NotReady, NodeHealthy=False NodeNotHealthy]}}
- apiVersion: cluster.x-k8s.io/v1beta1
  kind: MachineDeployment
  cases:
  - {verdict: Healthy, spec: {replicas: 2}, status: {phase: Running, replicas: 2, readyReplicas: 2}}
  - {verdict: Unknown, spec: {replicas: 2}, status: {phase: ScalingUp, replicas: 2, readyReplicas: 1}}
- apiVersion: cluster.x-k8s.io/v1beta1
  kind: MachineHealthCheck
  cases:
  - {verdict: Healthy, status: {currentHealthy: 2, expectedMachines: 2, conditions: [RemediationAllowed=True]}}
  - {verdict: Unknown, status: {currentHealthy: 1, expectedMachines: 2, conditions: [RemediationAllowed=True]}}
  - {verdict: Failing, status: {expectedMachines: 2, conditions: [RemediationAllowed=False TooManyUnhealthy]}}
- apiVersion: controlplane.cluster.x-k8s.io/v1beta2
  kind: KubeadmControlPlane
  cases:
  - {verdict: Healthy, status: {conditions: [Available=True, Initialized=True, MachinesUpToDate=True, ScalingUp=False NotScalingUp]}}
  - {verdict: Unknown, status: {conditions: [Available=False NotAvailable, Initialized=False NotInitialized, ScalingUp=True ScalingUp]}}
  - {verdict: Failing, status: {conditions: [Available=False NotAvailable, Initialized=True, ScalingUp=False NotScalingUp]}}
- {apiVersion: infrastructure.cluster.x-k8s.io/v1beta2, kind: AWSMachineTemplate, cases: [{verdict: Healthy}]}
