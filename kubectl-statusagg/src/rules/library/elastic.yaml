# Elastic Cloud on Kubernetes.
rules: []

fixtures:
- apiVersion: elasticsearch.k8s.elastic.co/v1
  kind: Elasticsearch
  cases:
  - {verdict: Healthy, status: {health: green, phase: Ready, conditions: [ReconciliationComplete=True, RunningDesiredVersion=True]}}
  - {verdict: Unknown, status: {health: yellow, phase: Ready}}
  - {verdict: Unknown, status: {health: green, phase: ApplyingChanges}}
  - {verdict: Failing, status: {health: red, phase: Ready}}
- apiVersion: kibana.k8s.elastic.co/v1
  kind: Kibana
  cases:
  - {verdict: Healthy, status: {health: green, associationStatus: Established}}
  - {verdict: Failing, status: {health: green, associationStatus: Failed}}
