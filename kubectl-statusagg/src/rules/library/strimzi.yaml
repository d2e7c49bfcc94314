# Strimzi.
rules:
# The health of a pool's nodes is in the status of its Kafka.
- target: {group: kafka.strimzi.io, kind: KafkaNodePool}
  conventions: true
  health:
  - {when: "conditions.all(name, name == 'Warning')", verdict: Healthy}

# Its one condition is its state, and a proposal still has to be approved.
- target: {group: kafka.strimzi.io, kind: KafkaRebalance}
  conditions: {ProposalReady: progress}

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
- apiVersion: kafka.strimzi.io/v1beta2
  kind: KafkaNodePool
  cases:
  - {verdict: Healthy, metadata: {generation: 2}, status: {observedGeneration: 2, replicas: 3, nodeIds: [0, 1, 2]}}
  - {verdict: Unknown, metadata: {generation: 2}, status: {observedGeneration: 1, replicas: 3}}
  - {verdict: Unknown}
- apiVersion: kafka.strimzi.io/v1beta2
  kind: KafkaRebalance
  cases:
  - {verdict: Healthy, status: {conditions: [Ready=True]}}
  - {verdict: Unknown, status: {conditions: [ProposalReady=True]}}
  - {verdict: Unknown, status: {conditions: [Rebalancing=True]}}
