// SPDX-License-Identifier: GPL-2.0
// Usage: java Gcm.java SETTINGS PIN. Prints the length of the IV, and a text after a round trip.
import java.security.KeyStore;
import java.security.Security;
import javax.crypto.Cipher;
import javax.crypto.KeyGenerator;

class Gcm {
	public static void main(String[] arguments) throws Exception {
		var token = Security.getProvider("SunPKCS11").configure(arguments[0]);
		KeyStore.getInstance("PKCS11", token).load(null, arguments[1].toCharArray());
		var key = KeyGenerator.getInstance("AES", token).generateKey();
		var cipher = Cipher.getInstance("AES/GCM/NoPadding", token);
		cipher.init(Cipher.ENCRYPT_MODE, key);
		var ciphertext = cipher.doFinal("0123456789".getBytes());
		cipher.init(Cipher.DECRYPT_MODE, key, cipher.getParameters());
		System.out.println(cipher.getIV().length + " " + new String(cipher.doFinal(ciphertext)));
	}
}
