# Many machines: each pod has one daemon and one volume. docs/remote.md shows how to pair them.
# The StatefulSet needs this Service for its pods' names.
apiVersion: v1
kind: Service
metadata:
  name: orca
spec:
  clusterIP: None
  selector:
    app.kubernetes.io/name: orca
  ports:
    - name: https
      port: 6769
---
apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: orca
spec:
  serviceName: orca
  replicas: 3
  podManagementPolicy: Parallel
  # Replacing a pod ends its programs, so a new image is taken only when you delete that pod.
  updateStrategy:
    type: OnDelete
  selector:
    matchLabels:
      app.kubernetes.io/name: orca
  template:
    metadata:
      labels:
        app.kubernetes.io/name: orca
    spec:
      automountServiceAccountToken: false
      enableServiceLinks: false # or every terminal would get ORCA_PORT and the like
      securityContext:
        runAsNonRoot: true
        runAsUser: 1000
        runAsGroup: 1000
        fsGroup: 1000
        fsGroupChangePolicy: OnRootMismatch # or each start would open private files to the group
        seccompProfile:
          type: RuntimeDefault
      containers:
        - name: orca
          image: registry.example.net/orca-daemon:0.1.0 # build docker/Dockerfile, and push it
          env:
            - name: POD_INDEX
              valueFrom:
                fieldRef:
                  fieldPath: metadata.labels['apps.kubernetes.io/pod-index']
            # Only `kubectl port-forward` reaches this. Pod 0 is expected on your port 1700, pod 1 on 1701.
            - name: ORCA_LISTEN
              value: 127.0.0.1:6769
            - name: ORCA_PAIRING_ADDRESS
              value: 127.0.0.1:170$(POD_INDEX)
          # There is no liveness probe, because a restart would end every program in the pod.
          readinessProbe:
            exec:
              command: [orca-healthcheck]
            timeoutSeconds: 5
          resources:
            requests:
              cpu: 500m
              memory: 1Gi
          securityContext:
            allowPrivilegeEscalation: false
            capabilities:
              drop: [ALL]
          volumeMounts:
            - name: home
              mountPath: /home/orca
  volumeClaimTemplates:
    - metadata:
        name: home
      spec:
        accessModes: [ReadWriteOnce]
        resources:
          requests:
            storage: 20Gi
