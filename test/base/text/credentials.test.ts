import { expect, test } from "vitest";
import { CREDENTIAL, hideCredentials, standsFor } from "../../../src/base/text/credentials.ts";

// What is to be hidden stands in «».
test.each([
  "password=«s3cr3t»",
  "db_password = «two words; # and more»",
  'export PGPASSWORD="«s3 \\" cr3t»"',
  "  - adminPassword: '«it''s»' # rotated",
  "#password: «old»",
  '  "client_secret": "«abc»",',
  '{"user":"bob","token":"«abc»","apiKey":"«def»","port":1}',
  "$conf['db_pass'] => '«abc»';",
  "aws_secret_access_key = «/k3Jd/9aB+x»",
  "        auth_pass «1111»",
  "        auth_pass «1111» ! eight at most",
  'requirepass "«two words»"',
  "bindpw «abc»",
  "ExecStart=/usr/bin/agent --api-key «abc» --token=«def» --verbose",
  'OPTIONS="--password «abc» --verbose"',
  'Environment="DB_PASSWORD=«abc»" "DB_USER=bob"',
  "//nas/share /mnt cifs username=bob,password=«abc» 0 0",
  "<adminPassword>«abc»</adminPassword>",
  "    stats auth admin:«s3:cr3t»",
  "    user bob insecure-password «abc» groups admins",
  "    user bob password «$5$salt$hash»",
  "machine example.test login bob password «abc»",
  "connection = mysql://nova:«p@ss»@db.test:3306/nova",
  "transport_url = rabbit://a:«one»@mq1:5672,a:«two»@mq2:5672/",
  'http-request set-header Authorization "Bearer «abc.def»"',
  "root:«$6$saltsalt$Zx9.aB/cdEFghIJklMNopQRstUVwx»:19000:0:99999:7:::",
  "bob:«$apr1$saltsalt$Zx9.aB/cdEFghIJklMNopQ»",
  "bob:{SHA}«W6ph5Mm5Pz8GgiULbPgzG37mj9g=»",
  "password=«abc»\r",
  "  password: |\n    «one»\n    «two»\n  user: bob",
  "  - name: DB_PASSWORD\n    value: «abc»\n  - name: DB_USER\n    value: bob",
  "PasswordAuthentication no",
  "PermitEmptyPasswords no",
  "PermitRootLogin prohibit-password",
  "password_file = secrets.txt",
  "password: /etc/app/password",
  "    - --token-auth-file=/etc/kubernetes/tokens.csv",
  "automountServiceAccountToken: false",
  "secretName: api-tls",
  "  secret:",
  "token_ttl = 3600",
  "auth_type = password",
  "auth_type PASS",
  "proxy_pass http://backend:8080/a@b;",
  "password requisite pam_pwquality.so retry=3",
  "passwd:     files systemd",
  "ops ALL=(ALL) NOPASSWD: ALL",
  "# The password must be changed",
  'password = "$DB_PASSWORD"',
  "password=‹secret pw›",
  "bypass = cache",
  "awk '{ print $1$2 }'",
])("%j", (marked) => {
  const asDiff = (text: string) => `@@ -1,1 +1,1 @@\n${text.replace(/(?<=^|\n)/g, "-")}`;
  const [plain, hidden] = [marked.replace(/[«»]/g, ""), marked.replace(/«.*?»/g, CREDENTIAL)];
  expect(hideCredentials(asDiff(plain))).toBe(asDiff(hidden));
  expect(hideCredentials(asDiff(hidden))).toBe(asDiff(hidden));
  expect([standsFor(hidden, plain), standsFor(hidden, "other")]).toEqual([true, false]);
});
