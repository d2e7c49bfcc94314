apiVersion: statusagg.io/v1alpha1
kind: Scenario
metadata:
  name: members-lists-who-answers
  labels: {suite: members}
spec:
  description: "`members` prints a ClusterSetStatus with the version of each edge, and leaves out the excluded one."
  members: [edge-1, edge-2]
  steps:
  - run:
      args: [members, --members, "edge-*,!edge-1", -o, json]
      stdout:
        $json:
          totalClusters: 1
          readyClusters: 1
          conditions: [{type: Ready, status: "True"}]
          clusterStatuses:
          - clusterID: edge-2
            version: {$matches: "^v1\\."}
            conditions: [{type: Ready, status: "True", reason: Connected}]
