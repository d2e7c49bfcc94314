# The OpenTelemetry operator.
rules:
- target: {group: opentelemetry.io, kind: OpenTelemetryCollector}
  conventions: true
  health:
  # A sidecar has no workload of its own, and a version once the operator has seen it.
  - when: spec.?mode.orValue('') == 'sidecar' && has(status.version) && size(conditions) == 0
    verdict: Healthy
  # `statusReplicas` is READY/ALL.
  - when: >-
      has(status.scale) && has(status.scale.statusReplicas) && size(conditions) == 0 &&
      [status.scale.statusReplicas.split('/')].all(counts, counts[0] == counts[1] &&
      (spec.?mode.orValue('') == 'daemonset' || has(spec.autoscaler) || int(counts[0]) >= spec.?replicas.orValue(1)))
    verdict: Healthy

# It is configuration, which a webhook reads.
- target: {group: opentelemetry.io, kind: Instrumentation}
  optionalStatus: true

fixtures:
- apiVersion: opentelemetry.io/v1beta1
  kind: OpenTelemetryCollector
  cases:
  - {verdict: Healthy, spec: {mode: sidecar}, status: {version: 0.1.0}}
  - {verdict: Healthy, spec: {replicas: 2}, status: {scale: {statusReplicas: 2/2}}}
  - {verdict: Unknown, spec: {replicas: 2}, status: {scale: {statusReplicas: 1/2}}}
  - {verdict: Unknown, spec: {replicas: 2}, status: {scale: {statusReplicas: 0/0}}}
- {apiVersion: opentelemetry.io/v1alpha1, kind: Instrumentation, cases: [{verdict: Healthy}]}
