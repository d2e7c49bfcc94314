apiVersion: kubernetes.dask.org/v1
kind: DaskCluster
metadata: {name: rates}
spec:
  worker:
    replicas: 1
    spec: {containers: [{name: worker, image: "dask:1"}]}
  scheduler:
    spec: {containers: [{name: scheduler, image: "dask:1"}]}
    service:
      type: ClusterIP
      selector: {dask.org/cluster-name: rates, dask.org/component: scheduler}
      ports: [{name: tcp-comm, port: 8786, protocol: TCP}]
