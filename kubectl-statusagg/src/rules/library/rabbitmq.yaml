# RabbitMQ's cluster and topology operators.
rules:
- target: {group: rabbitmq.com, kind: RabbitmqCluster}
  # The first two are False while the pods start, and NoWarnings is advice on the configuration.
  conditions: {AllReplicasReady: goal, ClusterAvailable: goal, NoWarnings: info}

fixtures:
- apiVersion: rabbitmq.com/v1beta1
  kind: RabbitmqCluster
  cases:
  - {verdict: Healthy, status: {conditions: [AllReplicasReady=True, ClusterAvailable=True, NoWarnings=False MemoryRequestAndLimitDifferent, ReconcileSuccess=True]}}
  - {verdict: Unknown, status: {conditions: [AllReplicasReady=False NotAllPodsReady, ClusterAvailable=False NoEndpointsAvailable, ReconcileSuccess=True]}}
  - {verdict: Failing, status: {conditions: [AllReplicasReady=True, ClusterAvailable=True, ReconcileSuccess=False Error]}}
- apiVersion: rabbitmq.com/v1beta1
  kind: Queue
  cases:
  - {verdict: Healthy, status: {conditions: [Ready=True SuccessfulCreateOrUpdate]}}
  - {verdict: Failing, status: {conditions: [Ready=False FailedCreateOrUpdate]}}
