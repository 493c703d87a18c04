# A million lines on an autoscaling pool of GPU nodes. Needs the KubeRay operator, the project's image pushed to your
# registry, and a ReadWriteMany volume claim named synthgen-data. Then: kubectl apply -f configs/cluster/rayjob.yaml
apiVersion: ray.io/v1
kind: RayJob
metadata:
  name: synthgen
spec:
  entrypoint: synthgen generate --n 1000000 --out /data/dataset --address auto --device cuda
  backoffLimit: 3  # Each retry goes on where the last one stopped.
  shutdownAfterJobFinishes: true
  rayClusterSpec:
    rayVersion: "2.61.0"
    enableInTreeAutoscaling: true
    headGroupSpec:
      rayStartParams:
        num-cpus: "0"  # The head runs the driver alone.
        disable-usage-stats: "true"
      template:
        spec:
          securityContext: &security
            runAsNonRoot: true
            runAsUser: 1000
            fsGroup: 1000
          containers:
            - name: head
              image: &image registry.example.com/synthgen:your-tag
              resources:
                limits: {cpu: "2", memory: 8Gi}
              volumeMounts: &mounts
                - {name: data, mountPath: /data}
          volumes: &volumes
            - name: data
              persistentVolumeClaim: {claimName: synthgen-data}
    workerGroupSpecs:
      - groupName: gpu
        replicas: 1
        minReplicas: 1
        maxReplicas: 8
        rayStartParams: {}
        template:
          spec:
            securityContext: *security
            containers:
              - name: worker
                image: *image
                resources:
                  limits: {cpu: "16", memory: 32Gi, nvidia.com/gpu: "1"}
                volumeMounts: *mounts
            volumes: *volumes
