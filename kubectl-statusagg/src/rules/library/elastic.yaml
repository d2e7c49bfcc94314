# Elastic Cloud on Kubernetes.
rules:
- target: {group: "*.k8s.elastic.co", kind: "*"}
  # It is False for any cluster whose nodes request no CPU.
  conditions: {ResourcesAwareManagement: info}
  conventions: true
  health:
  # `version` is the lowest that runs, and the old pods keep the health green. A Beat's is not compared.
  - when: >-
      kind != 'Beat' && status.?health.orValue('') == 'green' &&
      has(status.version) && status.version != spec.?version.orValue(status.version) &&
      !status.exists(name, status[name] in ['Failed', 'Invalid', 'Stalled'])
    verdict: Unknown
    reason: Upgrading
    message: "runs {status.version}, and not yet {spec.version}"
  # For these, red means only that their Deployment is not available, as it is while they start.
  - when: >-
      kind in ['Kibana', 'ApmServer', 'EnterpriseSearch', 'ElasticMapsServer'] && status.?health.orValue('') == 'red' &&
      !status.exists(name, status[name] == 'Failed')
    verdict: Unknown
    reason: MinimumReplicasUnavailable
    message: has too few pods that are available

fixtures:
- apiVersion: elasticsearch.k8s.elastic.co/v1
  kind: Elasticsearch
  cases:
  - {verdict: Healthy, status: {health: green, phase: Ready, conditions: [ReconciliationComplete=True, RunningDesiredVersion=True]}}
  - {verdict: Healthy, status: {health: green, phase: Ready, conditions: [ElasticsearchIsReachable=True, ResourcesAwareManagement=False]}}
  - {verdict: Failing, spec: {version: 9.1.0}, status: {health: green, phase: Invalid, version: 9.0.0}}
  - {verdict: Unknown, status: {health: yellow, phase: Ready}}
  - {verdict: Unknown, status: {health: green, phase: ApplyingChanges}}
  - {verdict: Failing, status: {health: red, phase: Ready}}
- apiVersion: kibana.k8s.elastic.co/v1
  kind: Kibana
  cases:
  - {verdict: Healthy, status: {health: green, associationStatus: Established}}
  - {verdict: Failing, status: {health: green, associationStatus: Failed}}
  - {verdict: Healthy, spec: {version: 9.1.0}, status: {health: green, version: 9.1.0}}
  - {verdict: Unknown, spec: {version: 9.1.0}, status: {health: green, version: 9.0.0}}
  - {verdict: Unknown, status: {health: red, count: 1, associationStatus: Established}}
  - {verdict: Failing, status: {health: red, associationStatus: Failed}}
