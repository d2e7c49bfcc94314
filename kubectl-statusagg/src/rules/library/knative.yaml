# Knative Serving and Eventing, and their operator.
rules:
- target: {group: operator.knative.dev, kind: "Knative*"}
  conventions: true
  health:
  # The operator says False while it waits for its Deployments.
  - when: conditions.?InstallSucceeded.status.orValue('') == 'True' && conditions.?Ready.reason.orValue('') == 'NotReady'
    verdict: Unknown
    reason: NotReady
    message: "{conditions.Ready.message}"

# Its webhook fills these in inside atomic lists, where managedFields cannot tell them from the applier's.
- target: {group: serving.knative.dev, kind: Service}
  defaultedByMembers: ["spec.template.spec.containers[].name", "spec.template.spec.containers[].volumeMounts[].readOnly"]
  specDefaults:
    spec.template.spec.containerConcurrency: 0
    spec.template.spec.containers[].readinessProbe: {tcpSocket: {}}
    spec.template.spec.containers[].readinessProbe.failureThreshold: 3
    spec.template.spec.containers[].readinessProbe.httpGet.port: 0
    spec.template.spec.containers[].readinessProbe.successThreshold: 1
    spec.template.spec.containers[].readinessProbe.tcpSocket: {}
    spec.template.spec.containers[].readinessProbe.tcpSocket.port: 0
    spec.template.spec.containers[].readinessProbe.timeoutSeconds: 1
    spec.template.spec.containers[].resources: {}
    spec.template.spec.enableServiceLinks: false
    spec.template.spec.timeoutSeconds: 300
    spec.traffic: [{percent: 100}]
    spec.traffic[].latestRevision: true

fixtures:
- apiVersion: operator.knative.dev/v1beta1
  kind: KnativeServing
  cases:
  - {verdict: Healthy, status: {conditions: [InstallSucceeded=True, DeploymentsAvailable=True, Ready=True]}}
  - {verdict: Unknown, status: {conditions: [InstallSucceeded=True, DeploymentsAvailable=False NotReady, Ready=False NotReady]}}
  - {verdict: Failing, status: {conditions: [InstallSucceeded=False Error, Ready=False Error]}}
- apiVersion: serving.knative.dev/v1
  kind: Service
  cases:
  - {verdict: Healthy, status: {conditions: [ConfigurationsReady=True, RoutesReady=True, Ready=True]}}
  - {verdict: Unknown, status: {latestCreatedRevisionName: b, latestReadyRevisionName: a, conditions: [Ready=True]}}
  - {verdict: Unknown, status: {conditions: [ConfigurationsReady=Unknown, Ready=Unknown RevisionMissing]}}
  - {verdict: Failing, status: {conditions: [ConfigurationsReady=False RevisionFailed, Ready=False RevisionFailed]}}
- apiVersion: serving.knative.dev/v1
  kind: Revision
  cases:
  - {verdict: Healthy, status: {conditions: [Active=False NoTraffic, ContainerHealthy=True, Ready=True]}}
- apiVersion: eventing.knative.dev/v1
  kind: Trigger
  cases:
  - {verdict: Healthy, status: {conditions: [BrokerReady=True, DeadLetterSinkResolved=True DeadLetterSinkNotConfigured, Ready=True]}}
  - {verdict: Failing, status: {conditions: [BrokerReady=False BrokerDoesNotExist, Ready=False BrokerDoesNotExist]}}
