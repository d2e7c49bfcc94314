# RabbitMQ's cluster and topology operators.
rules:
- target: {group: rabbitmq.com, kind: RabbitmqCluster}
  # The first two are False while the pods start, and NoWarnings is advice on the configuration.
  conditions: {AllReplicasReady: goal, ClusterAvailable: goal, NoWarnings: info}
  conventions: true
  health:
  - when: >-
      spec.?replicas.orValue(1) == 0 && conditions.?AllReplicasReady.reason.orValue('') == 'ScaledToZero' &&
      conditions.?ReconcileSuccess.status.orValue('') == 'True'
    verdict: Healthy

fixtures:
- apiVersion: rabbitmq.com/v1beta1
  kind: RabbitmqCluster
  cases:
  - {verdict: Healthy, status: {conditions: [AllReplicasReady=True, ClusterAvailable=True, NoWarnings=False MemoryRequestAndLimitDifferent, ReconcileSuccess=True]}}
  - {verdict: Unknown, status: {conditions: [AllReplicasReady=False NotAllPodsReady, ClusterAvailable=False NoEndpointsAvailable, ReconcileSuccess=True]}}
  - {verdict: Healthy, spec: {replicas: 0}, status: {conditions: [AllReplicasReady=False ScaledToZero, ClusterAvailable=False NoEndpointsAvailable, ReconcileSuccess=True]}}
  - {verdict: Failing, status: {conditions: [AllReplicasReady=True, ClusterAvailable=True, ReconcileSuccess=False Error]}}
- apiVersion: rabbitmq.com/v1beta1
  kind: Queue
  cases:
  - {verdict: Healthy, status: {conditions: [Ready=True SuccessfulCreateOrUpdate]}}
  - {verdict: Failing, status: {conditions: [Ready=False FailedCreateOrUpdate]}}
