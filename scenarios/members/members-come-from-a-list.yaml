apiVersion: statusagg.io/v1alpha1
kind: Scenario
metadata:
  name: members-come-from-a-list
  labels: {suite: members}
spec:
  description: The edges are listed as east and west, which no context is called, and the hub names the one that fails.
  members: [edge-1, edge-2]
  # The lists hold the clusters' credentials.
  providers: [kind, local]
  requires: [httproutes.gateway.networking.k8s.io]
  definitions:
    names-west: &names-west
      expect:
        object: httproute/rates
        status:
          parents:
          - parentRef: {name: public}
            conditions:
            - {type: Accepted, status: "False", reason: NotAllowedByListeners, message: {$contains: "1/2 clusters; west"}}
  steps:
  - apply: {clusters: [hub, edge-1, edge-2], file: ../objects/httproute.yaml}
  - setStatus:
      cluster: edge-1
      status:
        parents:
        - parentRef: {name: public}
          conditions: [{type: Accepted, status: "True"}, {type: ResolvedRefs, status: "True"}]
  - setStatus:
      cluster: edge-2
      status:
        parents:
        - parentRef: {name: public}
          conditions: [{type: Accepted, status: "False", reason: NotAllowedByListeners}, {type: ResolvedRefs, status: "True"}]
  cases:
  - name: argo-cd-lists-the-members
    steps:
    - script: |
        field() { kubectl config view --raw --minify --context "$context" -o "jsonpath={$1}"; }
        add() {
          context=$2
          config=$(printf '{"bearerToken": "%s", "tlsClientConfig": {"caData": "%s", "certData": "%s", "keyData": "%s"}}' \
            "$(field .users[0].user.token)" "$(field .clusters[0].cluster.certificate-authority-data)" \
            "$(field .users[0].user.client-certificate-data)" "$(field .users[0].user.client-key-data)")
          kubectl create secret generic "cluster-$1" --from-literal "name=$1" --from-literal "config=$config" \
            --from-literal "server=$(field .clusters[0].cluster.server)"
          kubectl label secret "cluster-$1" argocd.argoproj.io/secret-type=cluster
        }
        add east edge-1
        add west edge-2
    - run: {args: [aggregate, httproutes, "--argocd=${namespace}"]}
    - *names-west

  - name: cluster-api-lists-the-members
    steps:
    - apply: {file: ../objects/inventory-crds.yaml}
    - apply:
        objects:
        - {apiVersion: cluster.x-k8s.io/v1beta2, kind: Cluster, metadata: {name: east}, spec: {paused: false}}
        - {apiVersion: cluster.x-k8s.io/v1beta2, kind: Cluster, metadata: {name: west}, spec: {paused: false}}
    - script: |
        add() {
          kubectl config view --raw --minify --context "$2" |
            kubectl create secret generic "$1-kubeconfig" --type cluster.x-k8s.io/secret --from-file value=/dev/stdin
        }
        add east edge-1
        add west edge-2
    - run: {args: [aggregate, httproutes, "--cluster-api=${namespace}"]}
    - *names-west

  - name: cluster-profiles-list-the-members
    steps:
    - apply: {file: ../objects/inventory-crds.yaml}
    - apply:
        objects:
        - {apiVersion: multicluster.x-k8s.io/v1alpha1, kind: ClusterProfile, metadata: {name: east}, spec: {clusterManager: {name: fleet}}}
        - {apiVersion: multicluster.x-k8s.io/v1alpha1, kind: ClusterProfile, metadata: {name: west}, spec: {clusterManager: {name: fleet}}}
    - script: |
        field() { kubectl config view --raw --minify --context "$context" -o "jsonpath={.clusters[0].cluster.$1}"; }
        add() {
          context=$2
          kubectl patch clusterprofile "$1" --subresource status --type merge --patch "
        status:
          accessProviders:
          - name: by-context
            cluster:
              server: $(field server)
              certificate-authority-data: $(field certificate-authority-data)
              extensions: [{name: clusterprofiles.multicluster.x-k8s.io/exec/additional-args, extension: [--context, $2]}]"
        }
        add east edge-1
        add west edge-2
    - run:
        args: [aggregate, httproutes, --cluster-profiles, "${namespace}", --clusterprofile-provider-file, ../objects/providers.json]
    - *names-west

  - name: secrets-list-the-members
    steps:
    - script: |
        add() {
          kubectl config view --raw --minify --context "$2" | kubectl create secret generic "$1" --from-file kubeconfig=/dev/stdin
          kubectl label secret "$1" sigs.k8s.io/multicluster-runtime-kubeconfig=true "region=$1"
        }
        add east edge-1
        add west edge-2
    - run: {args: [aggregate, httproutes, --member-secrets, "${namespace}"]}
    - *names-west
    - run: {args: [wait, httproute/rates, --member-secrets, "${namespace}", --member-selector, region=east]}

  - name: kubeconfig-files-list-the-members
    steps:
    - script: |
        folder=$(mktemp -d)
        trap 'rm -r "$folder"' EXIT
        kubectl config view --raw --minify --context edge-1 >"$folder/east.yaml"
        kubectl config view --raw --minify --context edge-2 >"$folder/west.yaml"
        kubectl statusagg aggregate httproutes --member-kubeconfig "$folder"
    - *names-west

  - name: contexts-get-short-names
    steps:
    - run: {args: [aggregate, httproutes, --members, "east=edge-1,west=edge-2"]}
    - *names-west
