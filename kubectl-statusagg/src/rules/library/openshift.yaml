# OpenShift.
rules:
# Each router has its own conditions, in `ingress`.
- target: {group: route.openshift.io, kind: Route}
  health:
  - when: >-
      status.?ingress.orValue([]).exists(router,
      router.?conditions.orValue([]).exists(c, c.type == 'Admitted' && c.status == 'False'))
    verdict: Failing
    reason: NotAdmitted
    message: "a router rejects it: {status.ingress[].conditions[].message}"
  - when: >-
      size(status.?ingress.orValue([])) > 0 && status.ingress.all(router,
      router.?conditions.orValue([]).exists(c, c.type == 'Admitted' && c.status == 'True'))
    verdict: Healthy
  - verdict: Unknown
    reason: Pending
    message: has not been admitted yet

- target: {group: apps.openshift.io, kind: DeploymentConfig}
  conventions: true
  health:
  # Progressing is Unknown while the deployer pod has not started.
  - when: conditions.?Progressing.status.orValue('') == 'Unknown' && conditions.?Available.status.orValue('') != 'False'
    verdict: Unknown
    reason: RollingOut
    message: "{conditions.Progressing.message}"
  # It calls itself unavailable when it was asked for no replicas.
  - when: spec.?replicas.orValue(1) == 0 && status.?replicas.orValue(0) == 0 && has(status.observedGeneration)
    verdict: Healthy

- target: {group: config.openshift.io, kind: ClusterOperator}
  conditions: {EvaluationConditionsDetected: notice}

- target: {group: operator.openshift.io, kind: IngressController}
  # These two are False where the platform has no load balancer or DNS to manage.
  conditions: {EvaluationConditionsDetected: notice, LoadBalancerReady: info, DNSReady: info}

fixtures:
- apiVersion: route.openshift.io/v1
  kind: Route
  cases:
  - {verdict: Healthy, status: {ingress: [{conditions: [Admitted=True]}]}}
  - {verdict: Unknown, status: {ingress: []}}
  - {verdict: Failing, status: {ingress: [{conditions: [Admitted=True]}, {conditions: [Admitted=False HostAlreadyClaimed]}]}}
- apiVersion: apps.openshift.io/v1
  kind: DeploymentConfig
  cases:
  - {verdict: Healthy, status: {conditions: [Available=True, Progressing=True NewReplicationControllerAvailable]}}
  - {verdict: Healthy, spec: {replicas: 0}, status: {observedGeneration: 1, conditions: [Available=False]}}
  - {verdict: Unknown, status: {conditions: [Available=True, Progressing=Unknown]}}
  - {verdict: Failing, status: {conditions: [Available=True, Progressing=False ProgressDeadlineExceeded]}}
- apiVersion: config.openshift.io/v1
  kind: ClusterOperator
  cases: &operators
  - {verdict: Healthy, status: {conditions: [Available=True, Progressing=False, Degraded=False, Upgradeable=False, EvaluationConditionsDetected=False]}}
  - {verdict: Unknown, status: {conditions: [Available=True, Progressing=True, Degraded=False]}}
  - {verdict: Failing, status: {conditions: [Available=True, Progressing=False, Degraded=True]}}
- {apiVersion: operator.openshift.io/v1, kind: IngressController, cases: *operators}
