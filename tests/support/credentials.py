"""Model-labelled examples of text with and without a credential. No value is real."""

import re

# Assembled here, so that no scanner takes this file for a leak.
RANDOM = "Zq7" + "x4Kp9Lm2" * 4

# The credential is between « and ». A pilcrow is a newline.
_MARKED_EXAMPLES = r"""
DB_PASSWORD=«correcthorsebattery»
password: «Summer!Time»
**Password:** «Pa55w0rd»
PWD={«Pa55w0rd»};
DB_PASS='«Pa55w0rd»'
%env DB_PASSWORD «Pa55w0rd»
os.environ.setdefault('DB_PASSWORD', '«Pa55w0rd»')
%env DB_PASSWORD «swordfish»
password = urllib.parse.quote_plus("«Pa55w0rd»")
password: «correct horse Pa55w0rd staple»
%env DB_PASSWORD=«swordfish»
export PGPASSWORD=«correct_horse»
DB_PASSWORD_PROD=«Pa55w0rd»
smtp_pass = "«swordfish»"
dbPassword = "«it's-Open»"
password: str = "«swordfish»"
password = «swordfish»
password = (¶    "«Pa55w0rd»"¶)
password = "«correct horse battery»"
password: «correct horse battery staple»
password: «swordfish»  # staging
password: «$umm3rTime»
password: «YourMom2024!»
password: «84213977»
- **Password**: `«swordfish»`
Password: **«swordfish»**
Password (staging): «swordfish»
Password:¶«Pa55w0rd»
Password for the VPN: «Pa55w0rd»
user: ada, password: «swordfish», port: 22
The wifi password is «Summer2024!» on weekdays.
The password is "«swordfish»".
密码：«Pa55w0rd»
İİİ pw: «Pa55w0rd»
API key: «RANDOM»
OPENWEATHER_KEY = "«RANDOM»"
token = "«RANDOM»"
client_secret: «abcdefghijkl»
os.getenv("DB_PASSWORD", "«swordfish»")
reader.option("password", "«swordfish»")
{"user": "ada", "password": "«swordfish»"}
"conn = connect(password=\"«swordfish»\")\n",
"import os\nDB_PASS=«swordfish»\n",
"{\"password\": \"«swordfish»\"}"
connect("host=db password=«swordfish» dbname=orders")
Server=db;Uid=ada;Pwd=«swordfish»;Encrypt=yes
'DRIVER={ODBC};PWD={«Pa55;w0rd»};'
jdbc:mysql://db/orders?user=ada&password=«swordfish»&ssl=true
postgresql://ada:«P@ssw0rd$»@db/orders
postgresql://ada:«Pa55/w0rd»@db/orders
DB_PASSWORD=«y1q`47|[5&a=rv»
token=«NqcrrCBGwxCLqk»
redis://:«swordfish»@cache:6379
https://a.blob.core.windows.net/b?sv=2024&sig=«RANDOM»
http://localhost:8888/lab?token=«RANDOM»
tool --password «swordfish» --verbose
tool --api-key=«RANDOM»
aws configure set aws_secret_access_key «RANDOM»
!mysql -u ada -p«swordfish» orders
sshpass -p '«swordfish»' ssh db
curl -s -u ada:«swordfish» https://db.test
docker login -u ada -p «swordfish»
redis-cli -h cache -a «swordfish»
sqlplus ada/«swordfish»@orders
echo «swordfish» | sudo -S ls
wandb login «RANDOM»
machine db.test login ada password «swordfish»
machine db.test¶  login ada¶  password «swordfish»
db.test:5432:orders:ada:«swordfish»
| Host | Password | Port |¶|---|---|---|¶| db | «swordfish» | 22 |
| User | ada |¶| Password | «swordfish» |¶| Host | db.test |
user,password¶ada,«swordfish»
   user  password¶0   ada  «Pa55w0rd»
pwd <- "«swordfish»"
Sys.setenv(DB_PASS = "«swordfish»")
httr::authenticate("ada", "«swordfish»")
CREATE USER ada WITH PASSWORD '«swordfish»';
CREATE USER ada IDENTIFIED BY '«swordfish»';
requests.get(url, auth=("ada", "«swordfish»"))
HTTPBasicAuth(user, '«swordfish»')
server.login("ada@db.test", "«swordfish»")
keyring.set_password("db", "ada", "«swordfish»")
{"Authorization": "Basic «YWRhOnN3b3JkZmlzaA==»"}
<password>«swordfish»</password>
- name: DB_PASSWORD¶  value: «swordfish»
ENV DB_PASSWORD «swordfish»
- pw: «lemon-tree»
Login: ada / «Pa55w0rd»
user: ada  pass: «swordfish»
Password → «Pa55w0rd»
USER, PASSWORD = "ada", "«swordfish»"
creds = ("ada", "«swordfish»")
parser.add_argument("--password", default="«swordfish»")
unzip -P «swordfish» data.zip
The password was changed to «Autumn!Leaf» today.
password = os.environ.get("PW") or "«swordfish»"
spark.conf.set("fs.azure.account.key.a.blob.core.windows.net", "«RANDOM»")
"""
_ORDINARY_EXAMPLES = r"""
password = getpass()
password = getpass.getpass("Password: ")
password = input('Password: ') or ask('Again')
pwd = os.getcwd()
pwd = current
PWD=/home/ada/project
token = next_token
token = tokens2[0]
pad_token = "endoftext"
tokenizer.pad_token = tokenizer.eos_token
n_pass=3
pass: forward
pw = weights.sum()
pw = 0.125
pw: 0.0076%
parser.add_argument("--password", "-pword")
first_pass = "forward"
password = args.password
self.password = password
password2 = password1
Last token: tensor([[-3.5983,  3.9902]])
Private key: $K^-_B = (n,d)$
re.search("(PASS|FAIL)", log)
We pass `fixed(20)` for q.
connect(user=user, password=entered)
connect(¶    password=db_password¶)
{"password": entered}
def connect(user: str, password: str, token: str | None = None):
password: Optional[str] = None
password <- rstudioapi::askForPassword()
f"UID={user};PWD={password};"
f"PWD={config.value};"
f"postgresql://{user}:{password}@db"
postgresql://user:password@db
http://localhost:8888/users/@ada
DB_PASSWORD=$DB_PASSWORD
DB_PASSWORD=${SECRET}
DB_PASSWORD=¶DB_HOST=db1.test
password: <your password>
password: "{{ vault_password }}"
password: ********
password: changeme
api_key = "YOUR_API_KEY"
api_key = "your-api-key-here"
api_key = "sk-..."
password_file = "db2.txt"
password_min_length = 12345678
Password: ask the administrator
Password: see the team vault
The password is required and the token is optional.
Passwords must be rotated.
columns = ["user", "password", "email"]
df.select("password", "email")
sorted(rows, key=itemgetter1)
key = "runs/2024/model_v2_final"
tool --password-stdin --token $TOKEN
mysql -u ada -p orders
| Password | Purpose |¶|---|---|¶| none | tests |
try:¶    run()¶except OSError:¶    pass¶value2 = 1
"""


def _list_examples(lines):
    return [line.replace("¶", "\n") for line in lines.replace("RANDOM", RANDOM).strip().split("\n")]


CREDENTIALS = [
    (re.sub("[«»]", "", example), re.search("«(.*)»", example)[1])
    for example in _list_examples(_MARKED_EXAMPLES)
]
"""Pairs of a text and the credential in it."""
ORDINARY_TEXTS = _list_examples(_ORDINARY_EXAMPLES)
