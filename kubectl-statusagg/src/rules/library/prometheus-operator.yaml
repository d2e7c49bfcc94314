# The Prometheus operator.
rules:
- target: {group: monitoring.coreos.com, kind: "*"}
  conventions: true
  health:
  # Available is False while a server's pods start. The message is that of a pod's first False condition.
  - when: >-
      conditions.?Available.status.orValue('') == 'False' && conditions.?Reconciled.status.orValue('') != 'False' &&
      (conditions.Available.?reason.orValue('') == 'StatefulSetNotFound' ||
      conditions.Available.?message.orValue('').matches('^$|containers with (incomplete|unready) status'))
    verdict: Unknown
    reason: NoPodReady
    message: "no pod is ready: {conditions.Available.message}"

# The operator reports on its configuration only behind a feature gate, for each server that selects it.
- target: {group: monitoring.coreos.com, kind: "*Monitor"}
  <<: &configuration
    optionalStatus: true
    stale: >-
      has(metadata.generation) && status.?bindings.orValue([]).exists(server,
      server.?conditions.orValue([]).exists(c, c.?observedGeneration.orValue(metadata.generation) != metadata.generation))
    fields: {status.bindings: leastHealthy}
- target: {group: monitoring.coreos.com, kind: PrometheusRule}
  <<: *configuration
- target: {group: monitoring.coreos.com, kind: Probe}
  <<: *configuration
- target: {group: monitoring.coreos.com, kind: ScrapeConfig}
  <<: *configuration
- target: {group: monitoring.coreos.com, kind: AlertmanagerConfig}
  <<: *configuration

fixtures:
- apiVersion: monitoring.coreos.com/v1
  kind: Prometheus
  cases: &servers
  - {verdict: Healthy, spec: {replicas: 2}, status: {paused: false, availableReplicas: 2, conditions: [Available=True, Reconciled=True]}}
  - {verdict: Unknown, status: {conditions: [Available=Degraded SomePodsNotReady, Reconciled=True]}}
  - {verdict: Unknown, status: {conditions: [Available=False NoPodReady containers with incomplete status, Reconciled=True]}}
  - {verdict: Failing, status: {conditions: [Available=False NoPodReady 0/5 nodes are available, Reconciled=True]}}
  - {verdict: Failing, status: {conditions: [Available=True, Reconciled=False ReconciliationFailed]}}
- {apiVersion: monitoring.coreos.com/v1, kind: Alertmanager, cases: *servers}
- apiVersion: monitoring.coreos.com/v1
  kind: ServiceMonitor
  cases: &configurations
  - {verdict: Healthy, metadata: &second {generation: 2}}
  - {verdict: Healthy, metadata: *second, status: {bindings: [&accepted {name: a, conditions: [Accepted=True@2]}]}}
  - {verdict: Unknown, metadata: *second, status: {bindings: [{name: a, conditions: [Accepted=True@1]}]}}
  - {verdict: Failing, metadata: *second, status: {bindings: [*accepted, {name: b, conditions: [Accepted=False@2 InvalidConfiguration]}]}}
- {apiVersion: monitoring.coreos.com/v1, kind: PrometheusRule, cases: *configurations}
- {apiVersion: monitoring.coreos.com/v1, kind: Probe, cases: *configurations}
- {apiVersion: monitoring.coreos.com/v1alpha1, kind: ScrapeConfig, cases: *configurations}
- {apiVersion: monitoring.coreos.com/v1alpha1, kind: AlertmanagerConfig, cases: *configurations}
