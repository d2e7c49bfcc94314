# Strimzi.
rules: []

fixtures:
- apiVersion: kafka.strimzi.io/v1beta2
  kind: Kafka
  cases:
  - {verdict: Healthy, status: {conditions: [Warning=True KafkaStorage, Ready=True]}}
  - {verdict: Unknown, status: {conditions: [NotReady=True Creating]}}
  - {verdict: Unknown, status: {conditions: [ReconciliationPaused=True]}}
  - {verdict: Failing, status: {conditions: [NotReady=True TimeoutException]}}
- apiVersion: kafka.strimzi.io/v1beta2
  kind: KafkaTopic
  cases:
  - {verdict: Healthy, status: {conditions: [Ready=True]}}
  - {verdict: Failing, status: {conditions: [Ready=False KafkaError]}}
