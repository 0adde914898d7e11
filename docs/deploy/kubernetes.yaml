# Redis, and on one crawl a worker that collects and three that fetch.
# Set the image and the URL, and first make the password:
#   kubectl create secret generic sitemapper --from-literal=redis-password="$(openssl rand -hex 16)"
apiVersion: v1
kind: Service
metadata:
  name: sitemapper-redis
spec:
  selector: {app: sitemapper-redis}
  ports: [{port: 6379}]
---
apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: sitemapper-redis
spec:
  serviceName: sitemapper-redis
  selector:
    matchLabels: {app: sitemapper-redis}
  template:
    metadata:
      labels: {app: sitemapper-redis}
    spec:
      containers:
        - name: redis
          image: redis:7
          args: [redis-server, --appendonly, "yes", --maxmemory-policy, noeviction, --requirepass, $(REDIS_PASSWORD)]
          env:
            - name: REDIS_PASSWORD
              valueFrom: {secretKeyRef: {name: sitemapper, key: redis-password}}
          readinessProbe: {tcpSocket: {port: 6379}}
          resources: {requests: {memory: 1Gi}}
          volumeMounts: [{name: data, mountPath: /data}]
  volumeClaimTemplates:
    - metadata: {name: data}
      spec:
        accessModes: [ReadWriteOnce]
        resources: {requests: {storage: 5Gi}}
---
apiVersion: v1
kind: PersistentVolumeClaim
metadata:
  name: sitemapper-results
spec:
  accessModes: [ReadWriteOnce]
  resources: {requests: {storage: 5Gi}}
---
apiVersion: batch/v1
kind: Job
metadata:
  name: sitemapper-collector
spec:
  backoffLimit: 10 # a worker exits 3 until Redis is up
  template:
    spec:
      restartPolicy: Never
      securityContext: {runAsNonRoot: true, fsGroup: 1000}
      containers:
        - name: worker
          image: sitemapper
          args:
            - crawl
            - https://example.com/
            - --redis=redis://:$(REDIS_PASSWORD)@sitemapper-redis:6379/0
            - --job=example
            - --output=/results/map.json
          env:
            - name: REDIS_PASSWORD
              valueFrom: {secretKeyRef: {name: sitemapper, key: redis-password}}
          resources: {requests: {cpu: "1", memory: 512Mi}}
          volumeMounts: [{name: results, mountPath: /results}]
      volumes:
        - name: results
          persistentVolumeClaim: {claimName: sitemapper-results}
---
# With no `completions`, no new pod starts once one has succeeded. It would wait for a crawl that is over.
apiVersion: batch/v1
kind: Job
metadata:
  name: sitemapper-fetchers
spec:
  parallelism: 3
  backoffLimit: 10
  template:
    spec:
      restartPolicy: Never
      securityContext: {runAsNonRoot: true}
      containers:
        - name: worker
          image: sitemapper
          args:
            - crawl
            - https://example.com/
            - --redis=redis://:$(REDIS_PASSWORD)@sitemapper-redis:6379/0
            - --job=example
            - --fetch-only
          env:
            - name: REDIS_PASSWORD
              valueFrom: {secretKeyRef: {name: sitemapper, key: redis-password}}
          resources: {requests: {cpu: "1", memory: 256Mi}}
