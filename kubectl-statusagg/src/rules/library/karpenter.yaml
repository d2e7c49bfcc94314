# Karpenter.
rules:
- target: {group: karpenter.sh, kind: NodeClaim}
  conditions: {Consolidatable: info}

- target: {group: karpenter.sh, kind: NodePool}
  # It is Unknown for as long as the pool has had no need of a node.
  conditions: {NodeRegistrationHealthy: info}
  conventions: true
  health:
  - when: conditions.?NodeRegistrationHealthy.status.orValue('') == 'False'
    verdict: Failing
    reason: NodesDoNotRegister
    message: "{conditions.NodeRegistrationHealthy.message}"

fixtures:
- apiVersion: karpenter.sh/v1
  kind: NodeClaim
  cases:
  - {verdict: Healthy, status: {conditions: [Launched=True, Registered=True, Initialized=True, Ready=True, Consolidatable=False]}}
  - {verdict: Unknown, status: {conditions: [Launched=True, Registered=Unknown NodeNotFound, Ready=Unknown]}}
  - {verdict: Unknown, status: {conditions: [Ready=True, Drifted=True AMIDrift]}}
  - {verdict: Failing, status: {conditions: [Launched=False LaunchFailed, Ready=False UnhealthyDependents]}}
- apiVersion: karpenter.sh/v1
  kind: NodePool
  cases:
  - {verdict: Healthy, status: {conditions: [Ready=True, NodeRegistrationHealthy=Unknown AwaitingReconciliation]}}
  - {verdict: Failing, status: {conditions: [Ready=True, NodeRegistrationHealthy=False RegistrationFailed]}}
