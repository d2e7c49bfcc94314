# Cluster API.
rules:
- target: {group: cluster.x-k8s.io, kind: Cluster}
  conventions: true
  health: &provisioning
  # In v1beta2, conditions have no severity, and are False from the start.
  - when: >-
      status.?phase.orValue('') in ['Pending', 'Provisioning'] && !has(status.failureMessage) &&
      !status.?conditions.orValue([]).exists(c,
      c.?severity.orValue('') == 'Error' || c.?reason.orValue('').matches('Error|Failed'))
    verdict: Unknown
    reason: Provisioning
    message: "is {status.phase}"

- target: {group: cluster.x-k8s.io, kind: Machine}
  conventions: true
  health: *provisioning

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
  - {verdict: Failing, status: {phase: Provisioning, conditions: [Available=False InternalError]}}
  - {verdict: Failing, status: {phase: Provisioned, conditions: [Available=False NotAvailable]}}
- {apiVersion: cluster.x-k8s.io/v1beta2, kind: Machine, cases: *clusters}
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
